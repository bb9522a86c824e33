#include "kept_session.hpp"

#include "burro/base/error.hpp"
#include "burro/build_info.hpp"
#include "burro/host/file.hpp"
#include "burro/host/log.hpp"
#include "burro/host/process.hpp"
#include "burro/host/users.hpp"

#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <map>

namespace burro {
namespace {

constexpr const char* kept_variable = "SINTER_KEPT";
constexpr std::string_view socket_prefix = "sinter-";

/// TMUX_TMPDIR may differ from one login to the next, or be removed with the last of them.
void use_default_sockets() {
    ::unsetenv("TMUX");
    ::unsetenv("TMUX_TMPDIR");
}

/// The socket of each session that is alive, by the session's name.
std::map<std::string, Path> kept_sessions() {
    std::map<std::string, Path> sessions;
    std::error_code none;
    for (const auto& entry :
         std::filesystem::directory_iterator(fmt::format("/tmp/tmux-{}", raw(current_uid())), none)) {
        if (!entry.path().filename().native().starts_with(socket_prefix)) {
            continue;
        }
        const auto listed = run_process({"tmux", "-S", entry.path(), "list-sessions", "-F", "#S"});
        if (listed.status == 0) {
            sessions.emplace(trim(listed.out), entry.path());
        }
    }
    return sessions;
}

} // namespace

void start_kept_session(const Strings& command) {
    use_default_sockets();
    ::setenv(kept_variable, "1", 1);
    // A server for each session, since a server keeps the environment of the first.
    const auto name = fmt::format("{}{}-{}", socket_prefix, ::getpid(), now().time_since_epoch().count());
    Strings tmux{"tmux",
                 "-L",
                 name,
                 "-f",
                 Path(build_info::data_dir) / "sinter/tmux.conf",
                 "new-session",
                 "-s",
                 fmt::format("waiting-{}", ::getpid()),
                 "--"};
    for (std::string word : command) {
        // tmux would take a final semicolon for the end of the command.
        tmux.push_back(word.ends_with(';') ? word.insert(word.size() - 1, "\\") : word);
    }
    try {
        exec_process(tmux);
    } catch (const Error& error) {
        throw Error("--keep needs tmux on this host: {}", error.what());
    }
}

int run_in_kept_session(const Strings& command) {
    const pid_t child = ::fork();
    if (child == 0) {
        exec_process(command);
    }
    std::signal(SIGINT, SIG_IGN);
    std::signal(SIGTTOU, SIG_IGN);
    int status = 0;
    if (::waitpid(child, &status, 0) == child && status == 0) {
        return 0;
    }
    ::tcsetpgrp(STDIN_FILENO, ::getpgrp());
    log("sinter: the session has ended. Press Enter to close it.");
    pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
    ::poll(&input, 1, static_cast<int>(std::chrono::milliseconds{std::chrono::days{3}}.count()));
    return 1;
}

bool name_kept_session(JobId job) {
    if (std::getenv(kept_variable) == nullptr) {
        return false;
    }
    run_process({"tmux", "rename-session", std::to_string(raw(job))});
    // The user's own tmux must not take this server for its own.
    for (const char* name : {kept_variable, "TMUX", "TMUX_PANE"}) {
        ::unsetenv(name);
    }
    return true;
}

void attach_to_session(const std::string& job) {
    use_default_sockets();
    auto sessions = kept_sessions();
    std::erase_if(sessions, [&](const auto& session) { return !job.empty() && session.first != job; });
    if (sessions.empty()) {
        throw Error("you have no kept session{} on this host. `sinter --keep` starts one, and `sinter --join` opens a "
                    "new shell in any running job.",
                    job.empty() ? "" : " " + printable(job));
    }
    if (sessions.size() > 1) {
        Strings names;
        std::ranges::transform(sessions, std::back_inserter(names), [](const auto& session) { return session.first; });
        throw UsageError("you have several kept sessions ({}). Name one: sinter --attach {}", join(names, ", "),
                         names.front());
    }
    // -d drops a client whose connection is lost but not yet closed.
    exec_process({"tmux", "-S", sessions.begin()->second, "attach-session", "-d"});
}

} // namespace burro
