#pragma once

#include "burro/efficiency/job_record.hpp"

namespace burro::accounting {

/// The usage in a finished run's JS1 summary, with the allocation and suspension that it lacks taken from the
/// record. Nothing if there is none, or it is another run's. Throws Error for a damaged summary.
std::optional<Usage> usage_from_summary(const JobRecord& job);

/// What Slurm's own step figures say. A live job without its running steps has only its allocation and times.
Usage usage_from_steps(const JobRecord& job);

} // namespace burro::accounting
