#pragma once

#include "burro/base/hosts.hpp"
#include "burro/policy/queue.hpp"

// What we ask of slurmctld. A failed request throws Error.
namespace burro::slurm {

/// The unfinished jobs of every partition.
Queue load_queue();
Queue load_queue_of(Uid owner);
/// Nothing if it has finished.
std::optional<QueuedJob> load_job(JobId job);

/// Nothing if no job has changed since the last call with this `seen`.
std::optional<Queue> load_queue_if_changed(Timestamp& seen);

std::vector<Reservation> load_reservations(const Machine& machine);

/// Whether Slurm would start a job on the node: it is up, answers and is not draining.
bool takes_jobs(const std::string& node);

/// Has the salloc or srun that waits on a running job print the message.
void tell_job(JobId job, const std::string& message);
void set_comment(JobId job, std::string comment);

/// False if the job does not allow it.
bool requeue(JobId job);
void cancel(JobId job);
void move_to_partition(JobId job, std::string partition);
void set_time_limit(JobId job, Minutes limit);
void release(JobId job);

/// Resumes jobs that the gang scheduler left paused when it was turned off. It does nothing while that is on.
void resume_after_gang(const std::vector<JobId>& jobs);

/// Whether slurmctld has heard of the association from slurmdbd.
bool knows_association(const std::string& user, const std::string& account);

} // namespace burro::slurm
