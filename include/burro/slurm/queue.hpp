// The jobs and reservations that slurmctld holds. A failed request throws Error.
#pragma once

#include "burro/policy/queue.hpp"

namespace burro::slurm {

/// The unfinished jobs of every partition.
Queue load_queue();
Queue load_queue_of(Uid owner);
/// Nothing if no job has changed since the last call with this `seen`.
std::optional<Queue> load_queue_if_changed(Timestamp& seen);

/// The job or, for the id of an array or a heterogeneous job, all of it that is unfinished.
Queue load_family(JobId job);
/// Nothing if it has finished.
std::optional<QueuedJob> load_job(JobId job);

std::vector<Reservation> load_reservations(const Machine& machine);

} // namespace burro::slurm
