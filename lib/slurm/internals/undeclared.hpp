// What libslurm exports for its own commands but does not declare in its public headers.
// Compare the prototypes with src/common, and the constants with its slurm_protocol_api.h and slurmdb_defs.h.
#pragma once

#include "checked_releases.hpp"

#include <slurm/slurmdb.h>

#include <cstdint>

extern "C" {
struct config_key_pair_t {
    char* name;
    char* value;
};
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
const char* slurm_preempt_mode_string(uint16_t mode);
uint16_t slurm_preempt_mode_num(const char* mode);
int64_t slurm_bit_size(bitstr_t* bitmap);
int64_t slurm_bit_ffs(bitstr_t* bitmap);
int32_t slurm_bit_set_count(bitstr_t* bitmap);
int slurm_bit_test(bitstr_t* bitmap, int64_t bit);
char* slurmdb_qos_flags_str(uint32_t flags);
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

/// Arguments of slurm_convert_num_unit2 and slurmdb_make_tres_string_from_simple.
namespace burro::slurm::formats {
inline constexpr int unit_none = 0, unit_kilo = 1, unit_mega = 2;
inline constexpr std::uint32_t convert_exactly = 0x1, convert_never = 0x2, convert_raw = 0x4;
inline constexpr std::uint32_t tres_are_usage = SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(25, 11, 0) ? 0x2000 : 0x800;
} // namespace burro::slurm::formats
