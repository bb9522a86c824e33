#pragma once

#include "../internals/undeclared.hpp"
#include "burro/base/text.hpp"

#include <array>
#include <cstdint>

// Slurm's numbers for states and resources, and its strings.
namespace burro::accounting {

using SlurmJob = slurmdb_job_rec_t;
using SlurmStep = slurmdb_step_rec_t;

/// The states of a record that has an end time.
inline constexpr std::array<std::uint32_t, 12> ended_states{JOB_COMPLETE,  JOB_CANCELLED, JOB_FAILED,    JOB_TIMEOUT,
                                                            JOB_NODE_FAIL, JOB_PREEMPTED, JOB_BOOT_FAIL, JOB_DEADLINE,
                                                            JOB_OOM,       JOB_REQUEUE,   JOB_RESIZING,  JOB_REVOKED};

/// Slurm's number for a state, from its name or its code, in any case.
std::optional<std::uint32_t> state_number(std::string_view text);

/// The ids that every Slurm gives its built-in trackable resources.
namespace tres {
inline constexpr std::uint32_t cpu = 1, memory = 2, energy = 3, node = 4, disk = 6, virtual_memory = 7, pages = 8;
}

/// One count from a list such as "1=4,2=8000".
std::optional<std::uint64_t> tres_count(const char* list, std::uint32_t id);

/// This fails at once if slurmctld is down, where any other request is retried for many seconds.
bool controller_answers();

/// Copies and frees a string that libslurm allocated.
std::string take_string(char* text);

} // namespace burro::accounting
