#include "burro/policy/headroom.hpp"

#include <algorithm>

namespace burro {

Minutes time_before(const Reservation& reservation, Timestamp now) {
    return Reboot{.start = reservation.start}.longest_job(now);
}

Headroom headroom(const PoolState& pool_state, JobKind kind, const Jobs& running) {
    const Pool& pool = pool_state.pool;
    const bool is_guest = kind == JobKind::external_batch;
    Headroom room{.free = NodeCapacity(pool_state, running).room_for(kind),
                  .time_limit = kind == JobKind::interactive
                                    ? pool.policy.interactive.max_time
                                    : pool.batch_time_limit(is_guest ? UserClass::external : UserClass::member)};
    for (const auto* job : running) {
        room.borrowed_gpus += !is_guest && is_external(pool, *job) ? total(job->gpus) : 0;
    }
    for (const auto& reservation : pool_state.reservations) {
        if (const Minutes left = time_before(reservation, pool_state.now); left > Minutes{0}) {
            room.time_limit = std::min<Seconds>(room.time_limit, left);
        } else if (reservation.end > pool_state.now) {
            room.free = room.free - Resources{reservation.cpus};
        }
    }
    room.free.cpus = pool_state.outage.empty() ? room.free.cpus : 0;
    return room;
}

Jobs jobs_ahead(const Pool& pool, const SortedQueue& sorted, JobKind kind, const QueuedJob* job) {
    Jobs ahead = sorted.members;
    if (kind == JobKind::external_batch) {
        ahead.insert(ahead.end(), sorted.external.begin(), sorted.external.end());
    }
    ahead.erase(std::ranges::find(ahead, job), ahead.end());
    std::erase_if(ahead, [&](const QueuedJob* other) {
        return !other->is_ready() || (kind == JobKind::interactive && kind_of(pool, *other) != kind);
    });
    return ahead;
}

} // namespace burro
