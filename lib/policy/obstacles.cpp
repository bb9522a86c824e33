// What keeps a ready job from starting: the node, the jobs ahead of it, or what running jobs hold.

#include "burro/policy/waiting.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

namespace burro {
namespace {

constexpr std::size_t most_holders_named = 3;

class Obstacles {
public:
    Obstacles(const QueuedJob& job, Track track, const Scene& scene, const UserNames& names, Explanation& out)
        : m_job(job), m_track(track), m_scene(scene), m_pool(scene.pool), m_names(names), m_out(out),
          m_lines(line_up(m_pool, scene.queue)), m_room(headroom(scene, track, m_lines.running)),
          m_ahead(jobs_ahead(m_lines, track, &job)) {}

    bool explain() {
        if (node_is_closed()) {
            return true;
        }
        const bool lacks_room = std::max({lacks_cpus(), lacks_memory(), lacks_gpus()});
        if (!m_ahead.empty()) {
            const auto& first = *m_ahead.front();
            m_out.details.push_back(fmt::format("It has {} ahead of it. First in line is job {} of {}, which {}.",
                                                counted(m_ahead.size(), "waiting job"), first.label,
                                                m_names(first.owner), explain_wait(first)));
            note(first);
        } else if (lacks_room) {
            foretell();
            advise_less();
        }
        if (m_scene.held_in_private) {
            m_out.details.emplace_back("Jobs are private here, so others that you cannot see may be in its way.");
        }
        return lacks_room || !m_ahead.empty();
    }

private:
    using Amount = std::function<std::uint64_t(const QueuedJob&)>;

    bool node_is_closed() {
        if (!m_scene.outage.empty()) {
            m_out.details.push_back(
                fmt::format("{} starts no job now: it is {}.", m_pool.machine.name, printable(m_scene.outage)));
            return true;
        }
        const auto blocks = [&](const Reservation& each) {
            return each.meets(m_job, m_scene.now) && each.cpus + m_job.cpus > m_pool.machine.cpus;
        };
        const Reservation* first = nullptr;
        for (const auto& each : m_scene.reservations) {
            first = blocks(each) && (first == nullptr || each.start < first->start) ? &each : first;
        }
        if (first != nullptr) {
            explain_reservation(*first);
        }
        return first != nullptr;
    }

    void explain_reservation(const Reservation& reservation) {
        const bool reboots = m_scene.reboot && m_scene.reboot->start == reservation.start;
        const auto purpose = reboots ? "for a reboot" : fmt::format("as '{}'", printable(reservation.name));
        const Minutes left = time_before(reservation, m_scene.now);
        const auto until = roughly(reservation.end - m_scene.now);
        if (left == Minutes{0}) {
            m_out.details.push_back(fmt::format("The node is reserved {}, for another {}.", purpose, until));
            return;
        }
        m_out.details.push_back(fmt::format("In {} the node is reserved {}, and with a limit of {} the job could still "
                                            "be running then. The reservation is over in {}.",
                                            roughly(reservation.start - m_scene.now), purpose, spoken(m_job.time_limit),
                                            until));
        m_out.advice.push_back(fmt::format("With -t {} or less it would end in time{}.", slurm_time(left),
                                           m_job.id == JobId{} ? ""
                                                               : fmt::format(": `scontrol update job {} TimeLimit={}`",
                                                                             raw(m_job.id), slurm_time(left))));
    }

    bool lacks_cpus() {
        return m_job.cpus > m_room.free.cpus &&
               tell(
                   counted(m_job.cpus, "CPU"), std::to_string(m_room.free.cpus),
                   [&](const QueuedJob& job) { return competes_for_cpus(m_pool, m_track, job) ? job.cpus : 0; },
                   [](const QueuedJob& job) { return counted(job.cpus, "CPU"); });
    }

    bool lacks_memory() {
        if (m_job.memory <= m_room.free.memory) {
            return false;
        }
        const bool capped = m_track == Track::external_batch &&
                            m_job.memory <= headroom(m_scene, Track::member_batch, m_lines.running).free.memory;
        if (capped) {
            m_out.details.push_back(fmt::format("All external jobs together may hold {} of memory.",
                                                slurm_size(m_pool.memory_limit(UserClass::external))));
        }
        return tell(
            slurm_size(m_job.memory) + " of memory", slurm_size(m_room.free.memory),
            [&](const QueuedJob& job) { return !capped || is_external(m_pool, job) ? job.memory.count : 0; },
            [](const QueuedJob& job) { return slurm_size(job.memory); });
    }

    /// Where GPUs have models, the count alone does not tell.
    [[nodiscard]] bool has_gpus_among(const Jobs& running, bool reclaims) const {
        Room room(m_pool.machine);
        for (const auto* job : running) {
            if (!reclaims || !is_external(m_pool, *job)) {
                room.take(*job);
            }
        }
        return room.has_gpus_for(m_job);
    }

    bool lacks_gpus() {
        const unsigned wanted = total(m_job.gpus);
        const bool reclaims = m_track != Track::external_batch;
        if (wanted <= m_room.free.gpus && has_gpus_among(m_lines.running, false)) {
            return false;
        }
        if (wanted <= m_room.free.gpus + m_room.borrowed_gpus && has_gpus_among(m_lines.running, reclaims)) {
            m_out.details.emplace_back("External jobs have borrowed GPUs that it needs. They are stopped as soon as "
                                       "it lacks nothing else.");
            return false;
        }
        return tell(
            counted(wanted, "GPU"),
            wanted <= m_room.free.gpus ? "too few of that model" : std::to_string(m_room.free.gpus),
            [](const QueuedJob& job) { return total(job.gpus); },
            [](const QueuedJob& job) { return counted(total(job.gpus), "GPU"); });
    }

    /// Says what it lacks, and names those who hold most of it.
    bool tell(const std::string& needed, const std::string& free, const Amount& amount,
              const std::function<std::string(const QueuedJob&)>& words) {
        Jobs holders = m_lines.running;
        std::erase_if(holders, [&](const QueuedJob* job) { return amount(*job) == 0; });
        std::ranges::stable_sort(holders, std::greater{}, [&](const QueuedJob* job) { return amount(*job); });
        Strings named;
        for (const auto* job : std::span(holders).first(std::min(holders.size(), most_holders_named))) {
            named.push_back(fmt::format("job {} of {} ({})", job->label, m_names(job->owner), words(*job)));
            note(*job);
        }
        const auto others = holders.size() - named.size();
        m_out.details.push_back(fmt::format("It needs {}, and could have {} now.{}{}{}", needed, free,
                                            named.empty() ? "" : " In its way: " + join(named, ", "),
                                            others > 0 ? fmt::format(" and {} more", others) : "",
                                            named.empty() ? "" : "."));
        return true;
    }

    void note(const QueuedJob& job) {
        if (std::ranges::count(m_out.in_the_way, &job) == 0) {
            m_out.in_the_way.push_back(&job);
        }
    }

    /// Lets the running jobs reach their limits, one by one, until it fits.
    void foretell() {
        if (m_scene.held_in_private) {
            return;
        }
        Queue running;
        std::ranges::transform(m_lines.running, std::back_inserter(running), [](const QueuedJob* job) { return *job; });
        auto ends = expected_ends(m_pool, running, m_scene.now);
        Jobs left = m_lines.running;
        std::ranges::sort(left, std::greater{}, [&](const QueuedJob* job) { return ends[job->id]; });
        while (!left.empty()) {
            const Timestamp end = ends[left.back()->id];
            left.pop_back();
            if (headroom(m_scene, m_track, left).fits(m_job) &&
                has_gpus_among(left, m_track != Track::external_batch)) {
                m_out.details.push_back(fmt::format("If the running jobs use all their time, there is room in {}.",
                                                    roughly(end - m_scene.now)));
                return;
            }
        }
    }

    void advise_less() {
        const Resources& free = m_room.free;
        if (free.cpus > 0 && free.memory > Bytes{} && (m_job.gpus.empty() || free.gpus > 0)) {
            const Headroom less{.free = {std::min(free.cpus, m_job.cpus), std::min(free.memory, m_job.memory),
                                         std::min(free.gpus, total(m_job.gpus))},
                                .time_limit = std::min(m_room.time_limit, m_job.time_limit)};
            if (less.free != resources_of(m_job)) {
                m_out.advice.push_back(fmt::format("There is room now for a job with {}.", as_options(less, m_pool)));
            }
        }
    }

    const QueuedJob& m_job;
    Track m_track;
    const Scene& m_scene;
    const Pool& m_pool;
    const UserNames& m_names;
    Explanation& m_out;
    Lines m_lines;
    Headroom m_room;
    Jobs m_ahead;
};

} // namespace

bool explain_obstacles(const QueuedJob& job, const Scene& scene, const UserNames& names, Explanation& explanation) {
    const auto track = track_of(scene.pool, job);
    return track && Obstacles(job, *track, scene, names, explanation).explain();
}

} // namespace burro
