#pragma once

#include "burro/base/ids.hpp"
#include "burro/base/units.hpp"
#include "burro/host/kernel_files.hpp"
#include "burro/measure/cgroup.hpp"

#include <map>
#include <vector>

// The kernel's view of processes, their cgroups and their terminals. Any of them may vanish at any moment,
// and then reads as empty.
namespace burro::host_limits {

/// Whether systemd runs this host, with cgroup v2.
bool has_systemd();
Bytes physical_memory();

struct Process {
    Path folder; ///< Under /proc.
    std::string name;
    unsigned terminal = 0;
    bool is_dead = false;
};

Process process_of(std::uint32_t pid);
/// With those of the cgroups within it.
std::vector<Process> processes_in(const Cgroup& cgroup);

struct Terminal {
    Path device;
    Timestamp last_input; ///< The kernel moves it in steps of 8 s.

    /// Never blocks. False if the terminal is gone, or stopped.
    [[nodiscard]] bool show(const std::string& message) const;
};

/// Of these processes' terminals that belong to `owner`, the one that was typed in last.
std::optional<Terminal> latest_terminal(const std::vector<Process>& processes, Uid owner);

} // namespace burro::host_limits
