// Slurm 24.11 dropped the public way to ask what a job has been given. Compare with src/common/job_resources.h.
#pragma once

#include "undeclared.hpp"

namespace burro::slurm {

/// The first members of Slurm's `struct job_resources`.
struct JobResources {
    bitstr_t* core_bitmap;
    bitstr_t* core_bitmap_used;
    std::uint32_t cpu_array_cnt;
    std::uint16_t* cpu_array_value;
    std::uint32_t* cpu_array_reps;
    std::uint16_t* cpus;
    std::uint16_t* cpus_used;
    std::uint16_t* cores_per_socket;
    std::uint16_t cr_type;
    std::uint64_t* memory_allocated;
};

/// The job must have some.
inline const JobResources& resources_given_to(const slurm_job_info_t& job) {
    return *reinterpret_cast<const JobResources*>(job.job_resrcs);
}

} // namespace burro::slurm
