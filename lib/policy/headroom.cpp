#include "burro/policy/headroom.hpp"

#include <algorithm>
#include <set>

namespace burro {
namespace {

using Cores = std::set<unsigned>;

unsigned less(unsigned amount, std::size_t taken) {
    return amount - static_cast<unsigned>(std::min<std::size_t>(amount, taken));
}

/// A job must fit into one layer. An open project has a partition for each; elsewhere Slurm stacks them by itself.
std::size_t cpus_in_emptiest_layer(const Pool& pool, const Jobs& jobs) {
    const Strings partitions = pool.interactive_partitions();
    std::vector<Cores> layers(pool.policy.interactive.layers);
    for (const auto* job : jobs) {
        const auto has_room = [&](const Cores& layer) {
            return std::ranges::none_of(job->cores, [&](unsigned core) { return layer.contains(core); });
        };
        const auto own = std::ranges::find(partitions, job->first_partition()) - partitions.begin();
        const auto layer = partitions.size() > 1 ? layers.begin() + own : std::ranges::find_if(layers, has_room);
        (layer == layers.end() ? layers.back() : *layer).insert(job->cores.begin(), job->cores.end());
    }
    return std::ranges::min(layers, {}, &Cores::size).size();
}

std::size_t cpus_in_the_way(const Pool& pool, Track track, Jobs jobs) {
    std::erase_if(jobs, [&](const QueuedJob* job) { return !competes_for_cpus(pool, track, *job); });
    if (track == Track::interactive) {
        return cpus_in_emptiest_layer(pool, jobs);
    }
    std::size_t count = 0;
    Cores busy;
    for (const auto* job : jobs) {
        count += job->cpus;
        busy.insert(job->cores.begin(), job->cores.end());
    }
    // Under weighted sharing an external job needs idle cores. Every other limit counts jobs' CPUs.
    return track == Track::external_batch && pool.uses_weights() ? busy.size() : count;
}

} // namespace

Resources& Resources::operator+=(const Resources& other) {
    return *this = {cpus + other.cpus, memory + other.memory, gpus + other.gpus};
}

Resources Resources::operator-(const Resources& other) const {
    return {less(cpus, other.cpus), memory - other.memory, less(gpus, other.gpus)};
}

Resources resources_of(const QueuedJob& job) {
    return {job.cpus, job.memory, total(job.gpus)};
}

std::optional<Track> track_of(const Pool& pool, const QueuedJob& job) {
    if (pool.is_interactive(job.first_partition())) {
        return Track::interactive;
    }
    if (!pool.is_batch(job.partition)) {
        return std::nullopt;
    }
    return is_external(pool, job) ? Track::external_batch : Track::member_batch;
}

bool competes_for_cpus(const Pool& pool, Track track, const QueuedJob& job) {
    if (track == Track::external_batch) {
        return pool.uses_weights() || pool.is_batch(job.partition);
    }
    return track_of(pool, job) == track;
}

bool Headroom::fits(const QueuedJob& job) const {
    return job.cpus <= free.cpus && job.memory <= free.memory && total(job.gpus) <= free.gpus + borrowed_gpus;
}

bool goes_first(const QueuedJob* a, const QueuedJob* b) {
    return std::tuple(b->is_ready(), b->priority, a->id) < std::tuple(a->is_ready(), a->priority, b->id);
}

Minutes time_before(const Reservation& reservation, Timestamp now) {
    return Reboot{.start = reservation.start}.longest_job(now);
}

Headroom headroom(const Scene& scene, Track track, const Jobs& running) {
    const Pool& pool = scene.pool;
    Resources held;
    Resources external;
    for (const auto* job : running) {
        held += resources_of(*job);
        external += is_external(pool, *job) ? resources_of(*job) : Resources{};
    }
    held.cpus = static_cast<unsigned>(cpus_in_the_way(pool, track, running));
    held = scene.held_in_private.value_or(held);

    const bool is_guest = track == Track::external_batch;
    Headroom room{
        .free = {less(pool.machine.cpus, held.cpus), pool.machine.memory, less(total(pool.machine.gpus), held.gpus)},
        .borrowed_gpus = is_guest ? 0 : external.gpus,
        .time_limit = track == Track::interactive
                          ? pool.policy.interactive.max_time
                          : pool.batch_time_limit(is_guest ? UserClass::external : UserClass::member)};
    if (pool.policy.memory.enforce) {
        const Bytes under_cap = pool.memory_limit(UserClass::external) - external.memory;
        room.free.memory = std::min(pool.machine.memory - held.memory, is_guest ? under_cap : pool.machine.memory);
    }
    for (const auto& reservation : scene.reservations) {
        if (const Minutes left = time_before(reservation, scene.now); left > Minutes{0}) {
            room.time_limit = std::min<Seconds>(room.time_limit, left);
        } else if (reservation.end > scene.now) {
            room.free.cpus = less(room.free.cpus, reservation.cpus);
        }
    }
    room.free.cpus = scene.outage.empty() ? room.free.cpus : 0;
    return room;
}

Jobs jobs_ahead(const Lines& lines, Track track, const QueuedJob* job) {
    // Slurm tries every interactive job, whatever has become of the others.
    Jobs ahead = track == Track::interactive ? Jobs{} : lines.members;
    if (track == Track::external_batch) {
        ahead.insert(ahead.end(), lines.external.begin(), lines.external.end());
    }
    ahead.erase(std::ranges::find(ahead, job), ahead.end());
    return ahead;
}

} // namespace burro
