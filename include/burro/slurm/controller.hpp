#pragma once

#include "burro/base/hosts.hpp"
#include "burro/policy/queue.hpp"

// What we have slurmctld do. A failed request throws Error.
namespace burro::slurm {

/// Writes to the standard error of a job that runs on `node`, which is this host.
void tell(JobId job, const std::string& node, const std::string& message);
/// Tells the job, and ends it with SIGTERM first, even if it is paused. True if it is requeued, and false if it does
/// not allow that and is cancelled.
bool evict(const QueuedJob& job, const std::string& node, const std::string& message, std::string comment);

void move_to_partition(JobId job, std::string partition);
void set_time_limit(JobId job, Minutes limit);
void release(JobId job);

/// Resumes jobs that the gang scheduler left paused when it was turned off. It does nothing while that is on.
void resume_after_gang(const std::vector<JobId>& jobs);

/// Whether slurmctld has heard of the association from slurmdbd.
bool knows_association(const std::string& user, const std::string& account);

} // namespace burro::slurm
