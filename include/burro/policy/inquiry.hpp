#pragma once

#include "burro/policy/admission.hpp"
#include "burro/policy/queue.hpp"

#include <span>

// `burroctl why -- OPTIONS` runs `sbatch --test-only` with a mark in its environment. So Slurm itself reads the
// options, and the plugin answers with the job that it would admit.
namespace burro {

inline constexpr const char* inquiry_mark = "SLURM_BURRO_INQUIRY=1";

bool is_inquiry(std::span<char* const> environment);

std::string answer_inquiry(const Pool& pool, const Admission& admission, const JobRequest& request);

/// The job in the answer that is somewhere in this line, if there is one.
std::optional<QueuedJob> job_in_answer(std::string_view line);

} // namespace burro
