#include "burro/host/process.hpp"

#include "burro/base/error.hpp"
#include "burro/host/file.hpp"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <future>

namespace burro {
namespace {

std::vector<char*> c_array(const Strings& strings) {
    std::vector<char*> pointers;
    for (const auto& text : strings) {
        pointers.push_back(const_cast<char*>(text.c_str()));
    }
    pointers.push_back(nullptr);
    return pointers;
}

/// Files in memory stand in for pipes, so neither side can block on the other.
Fd memory_file(std::string_view content = {}) {
    Fd file(::memfd_create("burro", MFD_CLOEXEC));
    if (!file) {
        throw_errno("cannot make a file in memory");
    }
    write_all(file.get(), content);
    ::lseek(file.get(), 0, SEEK_SET);
    return file;
}

std::string content_of(const Fd& file) {
    return read_file(fmt::format("/proc/self/fd/{}", file.get())).value_or("");
}

} // namespace

Strings environment_with(std::string entry) {
    Strings environment{std::move(entry)};
    for (char** each = environ; *each != nullptr; ++each) {
        environment.emplace_back(*each);
    }
    return environment;
}

ProcessResult run_process(const Strings& command, const ProcessOptions& options) {
    const Fd in = memory_file(options.input);
    const Fd out = memory_file();
    const Fd err = memory_file();
    const auto arguments = c_array(command);
    const auto environment = options.environment ? c_array(*options.environment) : std::vector<char*>{};

    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    ::posix_spawn_file_actions_adddup2(&actions, in.get(), STDIN_FILENO);
    ::posix_spawn_file_actions_adddup2(&actions, out.get(), STDOUT_FILENO);
    ::posix_spawn_file_actions_adddup2(&actions, err.get(), STDERR_FILENO);
    ::posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    pid_t pid = 0;
    const int failure = ::posix_spawnp(&pid, arguments[0], &actions, nullptr, arguments.data(),
                                       options.environment ? environment.data() : environ);
    ::posix_spawn_file_actions_destroy(&actions);
    if (failure != 0) {
        throw std::system_error(failure, std::generic_category(), "cannot run " + command.front());
    }

    // WNOWAIT keeps the pid ours until after a kill.
    auto ended = std::async(std::launch::async, [pid] {
        siginfo_t info{};
        TEMP_FAILURE_RETRY(::waitid(P_PID, static_cast<id_t>(pid), &info, WEXITED | WNOWAIT));
    });
    const bool late = ended.wait_for(options.timeout) == std::future_status::timeout;
    if (late) {
        ::kill(pid, SIGKILL);
    }
    ended.wait();
    int status = 0;
    if (::waitpid(pid, &status, 0) < 0) {
        throw_errno("cannot wait for {}", command.front());
    }
    if (late) {
        throw Error("{} did not finish within {}", command.front(), human_duration(options.timeout));
    }
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), content_of(out), content_of(err)};
}

std::string output_of(const Strings& command, const ProcessOptions& options) {
    auto result = run_process(command, options);
    if (result.status != 0) {
        throw Error("`{}` failed: {}", join(command, " "), trim(result.err + result.out));
    }
    return std::move(result.out);
}

void exec_process(const Strings& command) {
    const auto arguments = c_array(command);
    ::execvp(arguments[0], arguments.data());
    throw_errno("cannot run {}", command.front());
}

} // namespace burro
