#include "services.hpp"

#include "burro/base/error.hpp"
#include "burro/host/process.hpp"

#include <csignal>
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

} // namespace

bool succeeds(const Strings& command) {
    return run_process(command).status == 0;
}

bool is_active(const std::string& service) {
    return succeeds({"systemctl", "is-active", "--quiet", service});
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
            throw Error("{0} did not come up; `journalctl -u {0}` or its log says why", service);
        }
        std::this_thread::sleep_for(50ms);
    }
}

} // namespace burro
