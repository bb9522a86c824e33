#pragma once

#include "burro/slurm/controller.hpp"

namespace burro {

/// Fixes the jobs that Slurm would otherwise leave stuck in an open project's pool.
void fix_stuck_jobs(slurm::Slurmctld& slurmctld, const Pool& pool, const Queue& queue);

} // namespace burro
