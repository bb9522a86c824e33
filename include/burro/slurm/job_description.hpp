#pragma once

#include "burro/policy/admission.hpp"

#include <slurm/slurm.h>

#include <memory>

// Between Slurm's job description and the policy's plain values, inside slurmctld.
namespace burro::slurm {

/// The result points into `job`.
JobRequest request_of(const job_desc_msg_t& job);

void apply_to_submission(const Admission& admission, job_desc_msg_t& job);

/// Touches only fields that the update already sets.
void apply_to_update(const Admission& admission, job_desc_msg_t& change);

/// Stores `text` in memory that Slurm will free.
void assign(char*& field, const char* text);

} // namespace burro::slurm
