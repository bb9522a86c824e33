#pragma once

#include "burro/policy/capacity.hpp"

// What could start on a pool now, as far as one user can see.
namespace burro {

/// The largest job that fits.
struct Headroom {
    Resources free;           ///< Its memory is the node's where memory is not tracked.
    unsigned borrowed_gpus{}; ///< More that it could have, from external jobs.
    Seconds time_limit{};
};

Headroom headroom(const PoolState& pool_state, JobKind kind, const Jobs& running);

/// The ready jobs that Slurm tries before `job`, or before a new job if it is not among them.
Jobs jobs_ahead(const Pool& pool, const SortedQueue& sorted, JobKind kind, const QueuedJob* job = nullptr);

/// The longest limit with which a job ends before the reservation.
Minutes time_before(const Reservation& reservation, Timestamp now);

} // namespace burro
