#pragma once

#include <slurm/slurm.h>

#include <memory>

/// slurmctld's private record of a job.
struct job_record;

namespace burro::slurm {

using JobCopy = std::unique_ptr<job_desc_msg_t, void (*)(job_desc_msg_t*)>;

/// The job as a public description. It works only inside slurmctld, under its job lock.
JobCopy copy_of(job_record* job);

} // namespace burro::slurm
