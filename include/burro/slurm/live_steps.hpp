#pragma once

#include "burro/efficiency/job_record.hpp"

namespace burro::slurm {

/// Slurm's own figures for the steps that are running. Empty if it will not tell the caller.
std::vector<accounting::StepRecord> live_steps(const accounting::JobRecord& job);

} // namespace burro::slurm
