// Members' jobs are planned first, as if no external job were waiting. External jobs then get what that plan leaves.

#include "burro/policy/schedule.hpp"

#include "burro/policy/reclaim.hpp"
#include "waiting_jobs.hpp"

#include <algorithm>
#include <set>

namespace burro {
namespace {

using namespace std::chrono_literals;
using Entry = WaitingJobs::Entry;

/// What is free from one time on, and the member's job that starts then, if any.
struct Moment {
    NodeCapacity free;
    const QueuedJob* starter = nullptr;
};
using Timeline = std::map<Timestamp, Moment>;

/// What the two plans have in common.
struct Planning {
    const PoolState& pool_state;
    SortedQueue sorted;
    NodeCapacity now;
    std::map<JobId, Timestamp> ends;       ///< Of the running jobs.
    std::optional<std::set<JobId>> wanted; ///< The jobs that still need a time; nothing for all.
    Schedule schedule;
    bool slurm_has_stopped = false; ///< At a job that cannot start now.

    explicit Planning(const PoolState& present)
        : pool_state(present), sorted(sort_queue(pool_state.pool, pool_state.queue)), now(pool_state, sorted.running),
          ends(expected_ends(pool_state.pool, sorted.running, pool_state.now + 1s)) {}

    [[nodiscard]] bool is_complete() const { return wanted && wanted->empty(); }

    void note_start(const QueuedJob& job, Timestamp time, std::size_t layer = 0) {
        schedule.start_times.emplace(job.id, time);
        if (wanted) {
            wanted->erase(job.id);
        }
        if (time == pool_state.now) {
            schedule.starts_now.push_back({&job, slurm_has_stopped, layer});
        }
    }

    void note_delay(const QueuedJob& job, const QueuedJob* member, Timestamp time) {
        if (time == pool_state.now) {
            schedule.delays.emplace(job.id, member);
        }
    }

    /// Calls `start_tasks` for each job that Slurm would try at that time, first to last, as far as backfill_depth.
    template <typename Action>
    void go_through(WaitingJobs& waiting, Timestamp time, const Action& start_tasks) {
        std::size_t tried = 0;
        std::size_t seen = 0;
        for (auto entry = waiting.entries.begin(); entry != waiting.entries.end() && tried < backfill_depth;) {
            // Those that are kept back cost little, but there may be thousands.
            if (++seen > 2 * backfill_depth && time > pool_state.now) {
                break;
            }
            if (waiting.is_eligible(*entry, time)) {
                ++tried;
                if (!entry->footprint) {
                    entry->footprint = now.footprint_of(*entry->job);
                }
                start_tasks(*entry);
            }
            slurm_has_stopped |= time == pool_state.now && entry->tasks > 0 && entry->job->stops_slurm();
            const bool is_done = entry->tasks == 0 || entry->earliest == Timestamp::max();
            entry = is_done ? waiting.entries.erase(entry) : std::next(entry);
        }
    }
};

class MemberPlan {
public:
    explicit MemberPlan(Planning& planning)
        : m_planning(planning), m_state(planning.pool_state), m_free(planning.now),
          m_waiting(m_state, planning.sorted.members, planning.sorted.running), m_time(m_state.now) {
        for (const auto* job : planning.sorted.running) {
            m_running.emplace(planning.ends.at(job->id), Running{job, m_free.footprint_of(*job)});
            if (is_external(m_state.pool, *job)) {
                m_external.push_back(job);
            }
        }
        start_what_fits();
    }

    /// Goes on until `end`, or until `is_enough`.
    template <typename Condition>
    void continue_until(Timestamp end, const Condition& is_enough) {
        while (m_starts < most_starts && !is_enough()) {
            const Timestamp next = std::min(m_running.empty() ? Timestamp::max() : m_running.begin()->first,
                                            m_waiting.next_change(m_time));
            if (next >= end) {
                return;
            }
            m_time = next;
            for (; !m_running.empty() && m_running.begin()->first <= m_time; m_running.erase(m_running.begin())) {
                const auto& [job, footprint] = m_running.begin()->second;
                m_free.release(footprint);
                m_waiting.note_end(*job);
                std::erase(m_external, job);
            }
            start_what_fits();
        }
    }

    Timeline timeline;

private:
    struct Running {
        const QueuedJob* job;
        Footprint footprint;
    };

    /// The first job of a kind that cannot start. No later one may delay it.
    struct First {
        const Entry* entry;
        Timestamp start;
        std::optional<NodeCapacity> spare; ///< What is free once it has started. Worked out at first use.
        Jobs external;                     ///< Those that still run then.
    };

    void start_what_fits() {
        std::vector<First> firsts;
        const QueuedJob* starter = nullptr;
        m_planning.go_through(m_waiting, m_time, [&](Entry& entry) {
            const QueuedJob& job = *entry.job;
            while (m_waiting.is_eligible(entry, m_time) && m_free.fits(*entry.footprint, reserved(job, m_time))) {
                if (const QueuedJob* delayed = first_delayed(entry, firsts)) {
                    m_planning.note_delay(job, delayed, m_time);
                    break;
                }
                start(entry, firsts);
                starter = starter == nullptr ? &job : starter;
            }
            if (m_waiting.is_eligible(entry, m_time)) {
                leave_waiting(entry, firsts);
            }
        });
        timeline.insert_or_assign(m_time, Moment{m_free, starter});
    }

    void leave_waiting(const Entry& entry, std::vector<First>& firsts) {
        const bool is_interactive = entry.footprint->layer_cpus > 0;
        const bool is_first = std::ranges::none_of(
            firsts, [&](const First& first) { return (first.entry->footprint->layer_cpus > 0) == is_interactive; });
        if ((is_first || is_interactive) && m_time >= m_claim_ends) {
            claim(entry, firsts);
        }
        if (is_first || m_claimant == entry.job) {
            firsts.push_back({&entry});
        }
    }

    /// Brings the victims' ends forward, if the job needs some.
    void claim(const Entry& entry, std::vector<First>& firsts) {
        const Jobs victims =
            choose_victims(m_state.pool, m_free, m_external, *entry.footprint, reserved(*entry.job, m_time));
        if (victims.empty() || first_delayed(entry, firsts, victims) != nullptr) {
            return;
        }
        m_claimant = entry.job;
        m_claim_ends = m_time + m_state.pool.policy.gpu.reclaim_grace + 1s;
        for (const auto* victim : victims) {
            auto run = m_running.extract(
                std::ranges::find(m_running, victim, [](const auto& each) { return each.second.job; }));
            run.key() = std::min(run.key(), m_claim_ends);
            m_running.insert(std::move(run));
        }
        for (First& first : firsts) {
            first.spare.reset();
        }
        if (m_time == m_state.now) {
            m_planning.schedule.claimant = {entry.job, m_planning.slurm_has_stopped,
                                            m_free.layer_for(*entry.footprint)};
            m_planning.schedule.victims = victims;
        }
    }

    void start(Entry& entry, std::vector<First>& firsts) {
        const Timestamp end = m_time + entry.job->time_limit;
        Footprint footprint = *entry.footprint;
        m_planning.note_start(*entry.job, m_time, m_free.layer_for(footprint));
        m_free.take(footprint);
        for (First& first : firsts) {
            if (first.spare && end > first.start) {
                first.spare->take(footprint);
            }
        }
        m_running.emplace(end, Running{entry.job, std::move(footprint)});
        m_waiting.note_start(entry);
        ++m_starts;
    }

    /// The job that this one would delay by starting now, in the place of `victims`; or null.
    const QueuedJob* first_delayed(const Entry& entry, std::vector<First>& firsts, const Jobs& victims = {}) const {
        for (First& first : firsts) {
            if (!first.spare) {
                reserve_for(first);
            }
            if (m_time + entry.job->time_limit <= first.start) {
                continue;
            }
            NodeCapacity spare = *first.spare;
            for (const auto* victim : victims) {
                if (std::ranges::count(first.external, victim) > 0) {
                    spare.release(spare.footprint_of(*victim));
                }
            }
            if (!spare.fits(*entry.footprint)) {
                return first.entry->job;
            }
        }
        return nullptr;
    }

    /// Lets the running jobs end, one by one, until the job fits or can reclaim what it lacks.
    void reserve_for(First& first) const {
        const QueuedJob& job = *first.entry->job;
        Footprint footprint = *first.entry->footprint;
        NodeCapacity free = m_free;
        Jobs& external = first.external = m_external;
        first.start = m_time;
        for (auto run = m_running.begin();; ++run) {
            if (run == m_running.end() || run->first > first.start) {
                const Jobs victims =
                    choose_victims(m_state.pool, free, external, footprint, reserved(job, first.start));
                for (const auto* victim : victims) {
                    free.release(free.footprint_of(*victim));
                    std::erase(external, victim);
                }
                if (run == m_running.end() || free.fits(footprint, reserved(job, first.start))) {
                    break;
                }
            }
            first.start = run->first;
            free.release(run->second.footprint);
            std::erase(external, run->second.job);
        }
        free.take(footprint);
        first.spare = std::move(free);
    }

    [[nodiscard]] unsigned reserved(const QueuedJob& job, Timestamp time) const {
        return m_state.reserved_cpus(job, time);
    }

    Planning& m_planning;
    const PoolState& m_state;
    NodeCapacity m_free;
    WaitingJobs m_waiting;
    Timestamp m_time;
    std::multimap<Timestamp, Running> m_running; ///< By their ends.
    Jobs m_external;                             ///< Those of them.
    const QueuedJob* m_claimant = nullptr;
    Timestamp m_claim_ends; ///< One reclaim at a time.
    std::size_t m_starts = 0;
};

class ExternalPlan {
public:
    ExternalPlan(Planning& planning, Timeline& timeline)
        : m_planning(planning), m_state(planning.pool_state), m_timeline(timeline),
          m_waiting(m_state, planning.sorted.external, planning.sorted.running) {
        for (const auto* job : planning.sorted.running) {
            m_ends.emplace(planning.ends.at(job->id), job);
        }
    }

    /// Goes on until just before `end`.
    void run_until(Timestamp end) {
        for (Timestamp time = m_state.now; time < end && m_starts < most_starts && !m_waiting.entries.empty();) {
            for (; !m_ends.empty() && m_ends.begin()->first <= time; m_ends.erase(m_ends.begin())) {
                m_waiting.note_end(*m_ends.begin()->second);
            }
            const auto present = moment_at(time);
            if (present->second.free.room_for(JobKind::external_batch).cpus > 0) {
                m_planning.go_through(m_waiting, time, [&](Entry& entry) { start_tasks(entry, present); });
            }
            const auto next = std::next(present);
            time = m_planning.is_complete() ? end
                                            : std::min(next == m_timeline.end() ? Timestamp::max() : next->first,
                                                       m_waiting.next_change(time));
        }
    }

private:
    Timeline::iterator moment_at(Timestamp time) {
        const auto before = std::prev(m_timeline.upper_bound(time));
        return before->first == time ? before : m_timeline.emplace(time, Moment{before->second.free}).first;
    }

    void start_tasks(Entry& entry, Timeline::iterator present) {
        const QueuedJob& job = *entry.job;
        const Timestamp time = present->first;
        const Timestamp end = time + job.time_limit;
        while (m_waiting.is_eligible(entry, time) &&
               present->second.free.fits(*entry.footprint, m_state.reserved_cpus(job, time))) {
            for (auto later = std::next(present); later != m_timeline.end() && later->first < end; ++later) {
                if (later->second.starter != nullptr && !may_pass(*entry.footprint, later->second)) {
                    m_planning.note_delay(job, later->second.starter, time);
                    entry.earliest = later->first;
                    return;
                }
            }
            for (auto each = present, last = moment_at(end); each != last; ++each) {
                each->second.free.take(*entry.footprint);
            }
            m_ends.emplace(end, &job);
            m_waiting.note_start(entry);
            m_planning.note_start(job, time);
            ++m_starts;
        }
    }

    /// With weights, a member's job hardly notices an external one on its cores. In turns, it may have to wait for its.
    [[nodiscard]] bool may_pass(const Footprint& job, const Moment& moment) const {
        // Whatever their priorities, Slurm tries a job before those that it could suspend.
        if (m_state.pool.uses_gang() && moment.starter->stops_slurm() &&
            kind_of(m_state.pool, *moment.starter) == JobKind::member_batch) {
            return false;
        }
        const NodeCapacity& free = moment.free;
        for (std::size_t i = 0; i < free.limits().size(); ++i) {
            if (free.shortfall(job, i) > 0 && (m_state.pool.uses_gang() || !free.limits()[i].is_cpus())) {
                return false;
            }
        }
        return true;
    }

    Planning& m_planning;
    const PoolState& m_state;
    Timeline& m_timeline;
    WaitingJobs m_waiting;
    std::multimap<Timestamp, const QueuedJob*> m_ends;
    std::size_t m_starts = 0;
};

/// Whether the first of the members' interactive or batch jobs lacks some memory, and at most `most`.
bool lacks_memory(const PoolState& pool_state, const SortedQueue& sorted, Bytes most) {
    const Resources free = NodeCapacity(pool_state, sorted.running).room_for(JobKind::member_batch);
    std::set<JobKind> seen;
    return std::ranges::any_of(sorted.members, [&](const QueuedJob* job) {
        return job->is_ready() && seen.insert(*kind_of(pool_state.pool, *job)).second &&
               pool_state.pool.policy.memory.enforce && job->memory > free.memory && job->memory - free.memory <= most;
    });
}

} // namespace

Schedule schedule_now(const PoolState& pool_state) {
    if (!pool_state.outage.empty()) {
        return {};
    }
    Planning planning(pool_state);
    MemberPlan members(planning);
    const NodeCapacity& left = members.timeline.at(pool_state.now).free;
    if (!planning.sorted.external.empty() && left.room_for(JobKind::external_batch).cpus > 0) {
        const auto longest = std::ranges::max(planning.sorted.external, {}, &QueuedJob::time_limit)->time_limit;
        members.continue_until(pool_state.now + longest, [] { return false; });
        ExternalPlan(planning, members.timeline).run_until(pool_state.now + 1s);
    }
    return std::move(planning.schedule);
}

Schedule forecast(const PoolState& pool_state, const Jobs& wanted) {
    if (!pool_state.outage.empty()) {
        return {};
    }
    Planning planning(pool_state);
    if (!wanted.empty()) {
        planning.wanted.emplace();
        std::ranges::transform(wanted, std::inserter(*planning.wanted, planning.wanted->end()), &QueuedJob::id);
    }
    MemberPlan members(planning);
    members.continue_until(Timestamp::max(), [&] { return planning.is_complete(); });
    if (!planning.is_complete()) {
        ExternalPlan(planning, members.timeline).run_until(Timestamp::max());
    }
    return std::move(planning.schedule);
}

bool member_waits_for_memory(const PoolState& pool_state) {
    return lacks_memory(pool_state, sort_queue(pool_state.pool, pool_state.queue), pool_state.pool.machine.memory);
}

bool member_waits_for_external_memory(const PoolState& pool_state) {
    const SortedQueue sorted = sort_queue(pool_state.pool, pool_state.queue);
    Resources external;
    for (const auto* job : sorted.running) {
        external += is_external(pool_state.pool, *job) ? resources_of(*job) : Resources{};
    }
    return lacks_memory(pool_state, sorted, external.memory);
}

const QueuedJob* overdue_job(const PoolState& pool_state) {
    const Pool& pool = pool_state.pool;
    const SortedQueue sorted = sort_queue(pool, pool_state.queue);
    const auto first_of = [&](Rank rank) {
        const auto found = std::ranges::find_if(
            sorted.members, [&](const QueuedJob* job) { return job->is_ready() && own_rank(pool, *job) == rank; });
        return found == sorted.members.end() ? nullptr : *found;
    };
    const QueuedJob* job = first_of(Rank::normal);
    if (job == nullptr || first_of(Rank::normal_gpu) == nullptr || first_of(Rank::overdue) != nullptr) {
        return nullptr;
    }
    // The wait starts again with each CPU job that has had its turn, or an old array would starve the GPU jobs.
    Timestamp since = job->eligible;
    for (const auto* other : sorted.running) {
        if (kind_of(pool, *other) && own_rank(pool, *other) == Rank::overdue) {
            since = std::max(since, other->started);
        }
    }
    return pool_state.now >= since + pool.policy.gpu.max_lead ? job : nullptr;
}

} // namespace burro
