#pragma once

#include "burro/policy/admission.hpp"

#include <slurm/slurm.h>

#include <memory>

// Between Slurm's job description and the policy's plain values.
namespace burro::slurm {

/// The result points into `job`.
JobRequest request_of(const job_desc_msg_t& job);
/// Only the size of a job that waits.
JobRequest request_of(const slurm_job_info_t& job);

/// How many records the job will take in slurmctld.
unsigned task_count(const job_desc_msg_t& job);

void apply_to_submission(const Pool& pool, const Admission& admission, job_desc_msg_t& job);
void apply_to_submission(const Placement& placement, job_desc_msg_t& job);

/// Touches only fields that the update already sets, or that follow from those.
void apply_to_update(const Admission& admission, job_desc_msg_t& change);

/// Stores `text` in memory that Slurm will free.
void assign(char*& field, const char* text);

} // namespace burro::slurm
