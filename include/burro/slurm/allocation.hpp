#pragma once

#include "burro/efficiency/job_record.hpp"

// A row for each of a run's nodes, in Slurm's order, with no figures of use.
namespace burro::slurm {

/// Only their names.
std::vector<NodeUsage> nodes_of(const accounting::JobRecord& run);

/// Also their CPUs and memory, if slurmctld answers and still has this run. Accounting has only the sums.
std::vector<NodeUsage> allocation_of(const accounting::JobRecord& run);

} // namespace burro::slurm
