#pragma once

#include "burro/policy/machine_rules.hpp"
#include "burro/policy/room.hpp"

// What could start on a pool now, as far as one user can see.
namespace burro {

struct Resources {
    unsigned cpus = 0;
    Bytes memory;
    unsigned gpus = 0;

    Resources& operator+=(const Resources& other);
    /// Stops at zero.
    Resources operator-(const Resources& other) const;
    bool operator==(const Resources&) const = default;
};

Resources resources_of(const QueuedJob& job);

/// A pool at one moment.
struct Scene {
    const Pool& pool;
    const Queue& queue; ///< The jobs that the user may see.
    Timestamp now;
    std::vector<Reservation> reservations;
    std::optional<Reboot> reboot;
    std::string outage; ///< Why the node starts no job, as in "drained: new disk". Empty if it does.
    /// All that is held on the node, where PrivateData may hide the holders.
    std::optional<Resources> held_in_private;
};

/// Jobs of one track compete for the same CPUs.
enum class Track { member_batch, external_batch, interactive };

/// Nothing for a job in a partition that is not the pool's.
std::optional<Track> track_of(const Pool& pool, const QueuedJob& job);

/// The largest job that fits.
struct Headroom {
    Resources free;           ///< Its memory is the node's where memory is not tracked.
    unsigned borrowed_gpus{}; ///< More that it could have, from external jobs.
    Seconds time_limit{};

    [[nodiscard]] bool fits(const QueuedJob& job) const;
};

/// `running` is all, or a part, of the scene's running jobs.
Headroom headroom(const Scene& scene, Track track, const Jobs& running);

/// Whether a running job keeps CPUs from the track.
bool competes_for_cpus(const Pool& pool, Track track, const QueuedJob& job);

/// The waiting jobs that Slurm tries before `job`, or before a new job if it is not among them.
Jobs jobs_ahead(const Lines& lines, Track track, const QueuedJob* job = nullptr);

/// The order in which to show waiting jobs: those that could start come first, as Slurm tries them.
bool goes_first(const QueuedJob* a, const QueuedJob* b);

/// The longest limit with which a job ends before the reservation.
Minutes time_before(const Reservation& reservation, Timestamp now);

} // namespace burro
