#include "burro/host_limits/processes.hpp"

#include "burro/base/error.hpp"
#include "burro/base/text.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include <algorithm>

namespace burro::host_limits {

bool has_systemd() {
    const auto root = Cgroup::named("");
    return ::sd_booted() > 0 && root && !root->text("cgroup.controllers").empty();
}

Bytes physical_memory() {
    return {static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE))};
}

Process process_of(std::uint32_t pid) {
    Process process{.folder = fmt::format("/proc/{}", pid), .is_dead = true};
    // "PID (NAME) STATE PARENT GROUP SESSION TERMINAL ...", where NAME may hold anything.
    const std::string stat = read_kernel_file(process.folder / "stat");
    if (const auto name_end = stat.rfind(')'); name_end != std::string::npos) {
        const auto fields = split(std::string_view(stat).substr(name_end + 2), ' ');
        process.name = stat.substr(0, name_end).substr(stat.find('(') + 1);
        process.is_dead = fields.at(0) == "Z";
        process.terminal = parse_number<unsigned>(fields.at(4)).value_or(0);
    }
    return process;
}

std::vector<Process> processes_in(const Cgroup& cgroup) {
    std::vector<Process> processes;
    std::ranges::transform(cgroup.processes(), std::back_inserter(processes), process_of);
    return processes;
}

bool Terminal::show(const std::string& message) const {
    // The terminal may be in raw mode, and in the middle of a line.
    const std::string text = "\r\nburro: " + message + "\r\n";
    const Fd opened(::open(device.c_str(), O_WRONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC));
    return opened && ::write(opened.get(), text.data(), text.size()) > 0;
}

std::optional<Terminal> latest_terminal(const std::vector<Process>& processes, Uid owner) {
    constexpr unsigned console_major = 4;
    constexpr unsigned pts_major = 136;
    std::optional<Terminal> latest;
    for (const auto& process : processes) {
        const unsigned kind = major(process.terminal);
        if (kind != console_major && kind != pts_major) {
            continue;
        }
        const Path device = fmt::format("/dev/{}{}", kind == pts_major ? "pts/" : "tty", minor(process.terminal));
        // A container numbers its own terminals, so the number may name someone else's.
        if (struct stat status{}; ::stat(device.c_str(), &status) == 0 && Uid{status.st_uid} == owner) {
            const Timestamp input{Seconds{status.st_atime}};
            if (!latest || input > latest->last_input) {
                latest = {device, input};
            }
        }
    }
    return latest;
}

} // namespace burro::host_limits
