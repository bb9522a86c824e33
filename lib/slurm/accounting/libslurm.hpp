#pragma once

#include "burro/base/text.hpp"

#include <slurm/slurm.h>
#include <slurm/slurmdb.h>

#include <array>
#include <cstdint>

// What libslurm exports for its own commands, from 22.05 to 26.05, but does not declare in its public headers.
extern "C" {
extern slurm_conf_t slurm_conf;
void slurm_xfree_ptr(void* memory);
time_t slurm_parse_time(const char* text, int in_the_past);
int slurm_time_str2mins(const char* text);
void slurm_make_time_str(time_t* time, char* text, int size);
void slurm_convert_num_unit2(double number, char* text, int size, int unit, int to_unit, int divisor, uint32_t flags);
char* slurm_hostlist_nth(hostlist* hosts, int index);
char* slurm_job_state_string(uint32_t state);
char* slurm_job_state_string_compact(uint32_t state);
char* slurm_step_layout_type_name(task_dist_states_t distribution);
char* slurmdb_get_job_id_str(slurmdb_job_rec_t* job);
char* slurmdb_job_flags_str(uint32_t flags);
char* slurmdb_make_tres_string_from_simple(char* tres, xlist* known, int to_unit, uint32_t convert_flags,
                                           uint32_t tres_flags, char* nodes);
#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(24, 5, 0)
const char* slurm_job_state_reason_string(job_state_reason reason);
#else
char* slurm_job_reason_string(job_state_reason reason);
#define slurm_job_state_reason_string slurm_job_reason_string
#endif
}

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
