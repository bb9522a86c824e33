#pragma once

#include "burro/efficiency/job_record.hpp"

namespace burro::accounting {

/// The usage in a finished run's JS1 summary, with the allocation and suspension that it lacks taken from the
/// record. Nothing if there is none, or it is another run's. Throws Error for a damaged summary.
std::optional<Usage> usage_from_summary(const JobRecord& job);

/// What Slurm's own step figures say. A live job without its running steps has only its allocation and times.
Usage usage_from_steps(const JobRecord& job);

/// Which figures are wanted.
struct Wanted {
    bool cpu = true;
    bool memory = true;
    bool gpus = true;
};
/// Whether Slurm's steps might add to what was measured.
bool has_gaps(const Usage& measured, const JobRecord& job, Wanted wanted = {});
/// What was measured, if anything, with Slurm's figures for what it lacks.
Usage with_slurms_figures(Usage measured, const JobRecord& job);

} // namespace burro::accounting
