#include "burro/policy/headroom.hpp"

#include <algorithm>

namespace burro {

Minutes time_before(const Reservation& reservation, Timestamp now) {
    return Reboot{.start = reservation.start}.longest_job(now);
}

Headroom headroom(const Scene& scene, Track track, const Jobs& running) {
    const Pool& pool = scene.pool;
    const bool is_guest = track == Track::external_batch;
    Headroom room{.free = NodeCapacity(scene, running).room_for(track),
                  .time_limit = track == Track::interactive
                                    ? pool.policy.interactive.max_time
                                    : pool.batch_time_limit(is_guest ? UserClass::external : UserClass::member)};
    for (const auto* job : running) {
        room.borrowed_gpus += !is_guest && is_external(pool, *job) ? total(job->gpus) : 0;
    }
    for (const auto& reservation : scene.reservations) {
        if (const Minutes left = time_before(reservation, scene.now); left > Minutes{0}) {
            room.time_limit = std::min<Seconds>(room.time_limit, left);
        } else if (reservation.end > scene.now) {
            room.free = room.free - Resources{reservation.cpus};
        }
    }
    room.free.cpus = scene.outage.empty() ? room.free.cpus : 0;
    return room;
}

Jobs jobs_ahead(const Pool& pool, const Lines& lines, Track track, const QueuedJob* job) {
    Jobs ahead = lines.members;
    if (track == Track::external_batch) {
        ahead.insert(ahead.end(), lines.external.begin(), lines.external.end());
    }
    ahead.erase(std::ranges::find(ahead, job), ahead.end());
    std::erase_if(ahead, [&](const QueuedJob* other) {
        return !other->is_ready() || (track == Track::interactive && track_of(pool, *other) != track);
    });
    return ahead;
}

} // namespace burro
