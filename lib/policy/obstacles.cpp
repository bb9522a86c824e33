// What keeps a ready job from starting: the node, the jobs ahead of it, or what running jobs hold.

#include "burro/policy/waiting.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <utility>

namespace burro {
namespace {

constexpr std::size_t most_holders_named = 3;

class Obstacles {
public:
    Obstacles(const QueuedJob& job, JobKind kind, const PoolState& pool_state, const UserNames& names, Explanation& out)
        : m_job(job), m_kind(kind), m_state(pool_state), m_pool(pool_state.pool), m_names(names), m_out(out),
          m_sorted(sort_queue(m_pool, pool_state.queue)), m_free(pool_state, m_sorted.running),
          m_footprint(m_free.footprint_of(job)), m_room(headroom(pool_state, kind, m_sorted.running)),
          m_schedule(forecast(pool_state, {&job})) {}

    bool explain() {
        const bool is_closed = node_is_closed();
        const bool waits = is_closed || std::ranges::count(m_schedule.starts_now, &m_job, &Schedule::Start::job) == 0;
        const bool reclaims = m_schedule.claimant && m_schedule.claimant->job == &m_job;
        if (reclaims) {
            m_out.details.push_back(fmt::format("External jobs have borrowed {} that it needs, and are being stopped.",
                                                lacks(Limit::Kind::gpus) ? "GPUs" : "memory"));
        } else if (waits && !is_closed) {
            explain_owner_limits();
            explain_lacks();
            explain_turn();
        }
        if (waits || m_job.id != JobId{}) {
            add_start(m_job, m_state, m_schedule, m_out);
        }
        if (m_state.held_in_private && !is_closed) {
            m_out.details.emplace_back("Jobs are private here, so others that you cannot see may be in its way.");
        }
        return waits;
    }

private:
    bool node_is_closed() {
        if (!m_state.outage.empty()) {
            m_out.details.push_back(
                fmt::format("{} starts no job now: it is {}.", m_pool.machine.name, printable(m_state.outage)));
            return true;
        }
        const auto blocks = [&](const Reservation& each) {
            return each.meets(m_job, m_state.now) && each.cpus + m_job.cpus > m_pool.machine.cpus;
        };
        const Reservation* first = nullptr;
        for (const auto& each : m_state.reservations) {
            first = blocks(each) && (first == nullptr || each.start < first->start) ? &each : first;
        }
        if (first != nullptr) {
            explain_reservation(*first);
        }
        return first != nullptr;
    }

    void explain_reservation(const Reservation& reservation) {
        const bool reboots = m_state.reboot && m_state.reboot->start == reservation.start;
        const auto purpose = reboots ? "for a reboot" : fmt::format("as '{}'", printable(reservation.name));
        const Minutes left = time_before(reservation, m_state.now);
        const auto until = roughly(reservation.end - m_state.now);
        if (left == Minutes{0}) {
            m_out.details.push_back(fmt::format("The node is reserved {}, for another {}.", purpose, until));
            return;
        }
        m_out.details.push_back(fmt::format("In {} the node is reserved {}, and with a limit of {} the job could still "
                                            "be running then. The reservation is over in {}.",
                                            roughly(reservation.start - m_state.now), purpose,
                                            human_duration(m_job.time_limit), until));
        advise_time(left);
    }

    [[nodiscard]] bool lacks(Limit::Kind kind) const {
        for (std::size_t i = 0; i < m_free.limits().size(); ++i) {
            if (m_free.limits()[i].kind == kind && m_free.shortfall(m_footprint, i) > 0) {
                return true;
            }
        }
        return false;
    }

    /// Slurm names such a limit only once it has tried the job.
    void explain_owner_limits() {
        for (const OwnerLimit& limit : m_state.owner_limits) {
            Resources held = resources_of(m_job);
            unsigned jobs = 1;
            for (const auto* job : limit.covers(m_job) ? m_sorted.running : Jobs{}) {
                if (job->owner == m_job.owner && limit.covers(*job)) {
                    held += resources_of(*job);
                    ++jobs;
                }
            }
            const Resources excess = held - limit.most;
            const std::string most = jobs > limit.most_jobs    ? pluralise(limit.most_jobs, "job")
                                     : excess.gpus > 0         ? pluralise(limit.most.gpus, "GPU")
                                     : excess.cpus > 0         ? pluralise(limit.most.cpus, "CPU")
                                     : excess.memory > Bytes{} ? slurm_size(limit.most.memory) + " of memory"
                                                               : "";
            if (limit.covers(m_job) && !most.empty()) {
                m_out.details.push_back(
                    fmt::format("Its owner may have {} at once here, so it waits for their own jobs to end.", most));
                m_is_at_limit = true;
            }
        }
    }

    void explain_lacks() {
        Jobs kept = m_sorted.running;
        std::erase_if(
            kept, [&](const QueuedJob* job) { return m_kind != JobKind::external_batch && is_external(m_pool, *job); });
        const NodeCapacity after_reclaim(m_state, kept);
        bool has_told_of_gpus = false;
        for (std::size_t i = 0; i < m_free.limits().size(); ++i) {
            const Limit::Kind kind = m_free.limits()[i].kind;
            if (m_free.shortfall(m_footprint, i) <= 0 ||
                (kind == Limit::Kind::external_memory && lacks(Limit::Kind::memory)) ||
                (kind == Limit::Kind::gpus && std::exchange(has_told_of_gpus, true))) {
                continue;
            }
            if (kind == Limit::Kind::external_memory) {
                m_out.details.push_back(fmt::format("All external jobs together may hold {} of memory.",
                                                    slurm_size(m_pool.memory_limit(UserClass::external))));
            }
            if (kind == Limit::Kind::gpus && after_reclaim.shortfall(m_footprint, i) <= 0) {
                m_out.details.emplace_back(
                    "External jobs have borrowed GPUs that it needs. They are stopped as soon as "
                    "it is next in line and lacks nothing else.");
            } else {
                explain_lack(i);
            }
        }
    }

    static std::string in_words(const Limit& limit, std::int64_t amount) {
        const auto count = static_cast<std::uint64_t>(std::max<std::int64_t>(amount, 0));
        if (limit.kind == Limit::Kind::other) {
            return fmt::format("{} of {}", count, printable(limit.name));
        }
        return limit.is_cpus()                   ? pluralise(count, "CPU")
               : limit.kind == Limit::Kind::gpus ? pluralise(count, "GPU")
                                                 : slurm_size(Bytes::from_mib(count));
    }

    /// Says what it lacks, and names those who hold most of it.
    void explain_lack(std::size_t index) {
        const Limit& limit = m_free.limits()[index];
        std::vector<std::pair<std::int64_t, const QueuedJob*>> holders;
        for (const auto* job : m_sorted.running) {
            const Footprint held = m_free.footprint_of(*job);
            if (const auto amount = held.takes[index] + (limit.kind == Limit::Kind::layer_cpus ? held.layer_cpus : 0);
                amount > 0) {
                holders.emplace_back(limit.is_cpus() ? job->cpus : amount, job);
            }
        }
        std::ranges::stable_sort(holders, std::greater{}, [](const auto& holder) { return holder.first; });
        Strings named;
        for (const auto& [amount, job] : std::span(holders).first(std::min(holders.size(), most_holders_named))) {
            named.push_back(fmt::format("job {} of {} ({})", job->label, m_names(job->owner), in_words(limit, amount)));
            note(*job);
        }
        const auto others = holders.size() - named.size();
        const std::int64_t free = m_free.free()[index];
        const bool is_memory = limit.kind == Limit::Kind::memory || limit.kind == Limit::Kind::external_memory;
        m_out.details.push_back(fmt::format(
            "It needs {}{}, and could have {} now.{}{}{}", in_words(limit, free + m_free.shortfall(m_footprint, index)),
            is_memory ? " of memory" : "",
            is_memory                                                ? in_words(limit, free)
            : limit.kind == Limit::Kind::gpus && !limit.name.empty() ? "too few of that model"
                                                                     : std::to_string(std::max<std::int64_t>(free, 0)),
            named.empty() ? "" : " In its way: " + join(named, ", "),
            others > 0 ? fmt::format(" and {} more", others) : "", named.empty() ? "" : "."));
    }

    void explain_turn() {
        if (m_is_at_limit) {
            return;
        }
        const Jobs ahead = jobs_ahead(m_pool, m_sorted, m_kind, &m_job);
        if (ahead.empty()) {
            advise_less();
            return;
        }
        const auto& first = *ahead.front();
        m_out.details.push_back(fmt::format("It has {} ahead of it. First in line is job {} of {}, which {}.",
                                            pluralise(ahead.size(), "waiting job"), first.label, m_names(first.owner),
                                            WaitExplainer(&m_state)(first)));
        note(first);
        const auto delay = m_schedule.delays.find(m_job.id);
        if (delay == m_schedule.delays.end()) {
            return;
        }
        const QueuedJob& member = *delay->second;
        const auto other = fmt::format("job {} of {}", member.label, m_names(member.owner));
        m_out.details.push_back(
            m_pool.uses_gang() && is_external(m_pool, m_job)
                ? fmt::format("It fits now, but may pass {} only if it ends before that can start.", other)
                : fmt::format("It fits now, but would still hold what {} needs when that can start.", other));
        note(member);
        const auto start = m_schedule.start_times.find(member.id);
        if (const Minutes left =
                start == m_schedule.start_times.end() ? Minutes{0} : time_before({.start = start->second}, m_state.now);
            left > Minutes{0}) {
            advise_time(left);
        }
    }

    void advise_time(Minutes left) {
        m_out.advice.push_back(fmt::format("With -t {} or less it would end in time{}.", slurm_time(left),
                                           m_job.id == JobId{} ? ""
                                                               : fmt::format(": `scontrol update job {} TimeLimit={}`",
                                                                             raw(m_job.id), slurm_time(left))));
    }

    void note(const QueuedJob& job) {
        if (std::ranges::count(m_out.in_the_way, &job) == 0) {
            m_out.in_the_way.push_back(&job);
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
    JobKind m_kind;
    const PoolState& m_state;
    const Pool& m_pool;
    const UserNames& m_names;
    Explanation& m_out;
    SortedQueue m_sorted;
    NodeCapacity m_free;
    Footprint m_footprint;
    Headroom m_room;
    Schedule m_schedule;
    bool m_is_at_limit = false;
};

} // namespace

bool explain_obstacles(const QueuedJob& job, const PoolState& pool_state, const UserNames& names,
                       Explanation& explanation) {
    const auto kind = kind_of(pool_state.pool, job);
    return kind && Obstacles(job, *kind, pool_state, names, explanation).explain();
}

} // namespace burro
