#pragma once

#include "burro/base/ids.hpp"

// Child processes that talk to the user's terminal while salloc or srun has it. Each ends with its parent.
namespace burro {

/// Says what the request that this process is about to make is waiting for, whenever that changes.
void start_wait_commentary();

/// Warns ten minutes and one minute before the job's time runs out.
void start_time_warnings(JobId job);

} // namespace burro
