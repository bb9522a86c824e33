#include "services.hpp"

#include "burro/base/error.hpp"
#include "burro/host/file.hpp"
#include "burro/host/process.hpp"
#include "burro/host/users.hpp"
#include "burro/slurm_config/conf_file.hpp"
#include "this_host.hpp"

#include <csignal>
#include <fstream>
#include <thread>

namespace burro {
namespace {

using namespace std::chrono_literals;

volatile std::sig_atomic_t interrupted = 0;

void on_signals(void (*handler)(int)) {
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
        std::signal(signal, handler);
    }
    interrupted = 0;
}

/// By service, how long its log was when it was restarted.
std::map<std::string, std::uintmax_t> log_sizes;

Path log_of(const std::string& service) {
    std::string path = slurm_config::value_of(slurm_config::ConfFile(required_slurm_conf(), read_from_disk).globals(),
                                              service + "LogFile");
    for (const std::string_view pattern : {"%h", "%n"}) {
        if (const auto found = path.find(pattern); found != std::string::npos) {
            path.replace(found, pattern.size(), short_host_name());
        }
    }
    return path;
}

std::string last_line_with(std::string_view word, const std::string& text) {
    const auto found = text.rfind(word);
    return found == std::string::npos ? "" : printable(text.substr(found, text.find('\n', found) - found));
}

/// A daemon writes to the journal until it has read slurm.conf, and then to its own log.
[[noreturn]] void throw_start_failure(const std::string& service) {
    std::ifstream log(log_of(service));
    const auto size = log_sizes.find(service);
    log.seekg(size == log_sizes.end() ? 0 : static_cast<std::streamoff>(size->second),
              size == log_sizes.end() ? std::ios::end : std::ios::beg);
    const std::string logged(std::istreambuf_iterator<char>(log), {});
    const std::string journal = journal_of(service);
    const std::string& said = logged.find("fatal: ") != std::string::npos ? logged : journal;
    Strings lines{last_line_with("error: ", said), last_line_with("fatal: ", said)};
    std::erase(lines, "");
    if (lines.empty()) {
        throw Error("{0} did not come up; `journalctl -u {0}` or its log says why", service);
    }
    throw Error("{} did not come up. It said: {}", service, join(lines, "; "));
}

} // namespace

void restart(const std::string& service) {
    std::error_code unreadable;
    const auto size = std::filesystem::file_size(log_of(service), unreadable);
    log_sizes[service] = unreadable ? 0 : size;
    try {
        systemctl({"restart", service});
    } catch (const Error&) {
        throw_start_failure(service);
    }
}

bool succeeds(const Strings& command) {
    return run_process(command).status == 0;
}

void defer_signals() {
    on_signals([](int) { interrupted = 1; });
}

void ignore_signals() {
    on_signals(SIG_IGN);
}

void stop_if_interrupted() {
    if (interrupted != 0) {
        throw Error("interrupted");
    }
}

void await(const std::string& service, const std::function<bool()>& is_ready) {
    const auto deadline = std::chrono::steady_clock::now() + 120s;
    while (!is_ready()) {
        stop_if_interrupted();
        if (!is_active(service) || std::chrono::steady_clock::now() > deadline) {
            throw_start_failure(service);
        }
        std::this_thread::sleep_for(50ms);
    }
}

} // namespace burro
