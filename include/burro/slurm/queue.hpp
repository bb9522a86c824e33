// The jobs and reservations that slurmctld holds. A failed request throws Error.
#pragma once

#include "burro/policy/cluster.hpp"
#include "burro/policy/queue.hpp"

// A job that waits in one of the cluster's pools has the size that it will get, and any other the size that it asks
// for.
namespace burro::slurm {

/// Jobs that a reclaim has cancelled, for as long as slurmctld remembers them.
enum class Reclaimed { left_out, included };

/// The unfinished jobs of every partition.
Queue load_queue(const Cluster& cluster = {}, Reclaimed reclaimed = Reclaimed::left_out);
Queue load_queue_of(Uid owner, const Cluster& cluster = {});
/// Nothing if no job has changed since the last call with this `seen`.
std::optional<Queue> load_queue_if_changed(Timestamp& seen, const Cluster& cluster,
                                           Reclaimed reclaimed = Reclaimed::left_out);

/// The job or, for the id of an array or a heterogeneous job, all of it that is unfinished.
Queue load_family(JobId job, const Cluster& cluster = {});
/// Nothing if it has finished.
std::optional<QueuedJob> load_job(JobId job);
/// The user's running job with that id or label, or with "" their only one. Otherwise it throws, and shows
/// `command` with a job in the place of its {}.
QueuedJob running_job_of(Uid owner, std::string_view wanted, const std::string& command);

/// The record that stands for a task which has none of its own yet.
std::optional<JobId> record_of_waiting_task(JobId array, unsigned task);

std::vector<Reservation> load_reservations(const Machine& machine);

/// Asks slurmctld only if a waiting job wants a licence.
Counts load_free_licences(const Queue& queue);

} // namespace burro::slurm
