// Units go through systemctl. Unlike libsystemd, it waits for a job's end and needs no D-Bus daemon, which may
// already have stopped at a shutdown.

#include "burro/host/process.hpp"
#include "burro/host/systemd.hpp"

namespace burro {

void systemctl(Strings arguments) {
    arguments.insert(arguments.begin(), "systemctl");
    output_of(arguments);
}

bool is_active(const std::string& unit) {
    return run_process({"systemctl", "is-active", "--quiet", unit}).status == 0;
}

std::string journal_of(const std::string& unit) {
    return run_process({"systemctl", "status", "--full", "--no-pager", "--lines=10", unit}).out;
}

bool is_shutting_down() {
    return trim(run_process({"systemctl", "is-system-running"}).out) == "stopping";
}

} // namespace burro
