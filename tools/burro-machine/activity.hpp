#pragma once

#include "burro/host_limits/processes.hpp"

// What excuses a job's heavy use of the CPU.
namespace burro::host_limits {

bool is_compiler(const Process& process);

/// Whether one of the processes is a graphical program whose display had input within `period`.
/// Where that cannot be found out, the user gets the benefit of the doubt.
bool works_on_screen(const std::vector<Process>& processes, Uid owner, Seconds period);

} // namespace burro::host_limits
