#include "backfiller.hpp"

#include "burro/host/log.hpp"

#include <algorithm>
#include <ranges>

namespace burro {
namespace {

using namespace std::chrono_literals;

/// Slurm tries a changed job within batch_sched_delay, 3 s by default.
constexpr auto time_to_start = 6s;
constexpr auto time_to_retry = 30s;
/// Each update takes slurmctld's write lock.
constexpr int most_updates = 100;

bool is_lent(std::optional<Rank> rank) {
    return rank >= Rank::claimant;
}

bool needs_change(const Pool& pool, const QueuedJob& job, Rank rank) {
    const PriorityScale& scale = pool.priorities;
    return scale.is_fixed ? job.priority.total != 0 && scale.total_at(rank, job.priority) != job.priority.total
                          : scale.rank_of(job.priority) != rank;
}

bool lets_any_pass(const Schedule& schedule) {
    return (schedule.claimant && schedule.claimant->passes) ||
           std::ranges::any_of(schedule.starts_now, &Schedule::Start::passes);
}

} // namespace

void Backfiller::change_rank(const Pool& pool, const QueuedJob& job, Rank rank, std::optional<unsigned> task) {
    // It may have ended since the queue was read.
    try_or_log(fmt::format("job {}", job.label), [&] { m_slurmctld.set_rank(pool, job, rank, task); });
}

/// Every job gets its own rank, but for those that are `wanted` at another.
void Backfiller::set_ranks(const Pool& pool, const Queue& queue, const std::map<const QueuedJob*, Rank>& wanted) {
    int updates = 0;
    for (const auto& job : queue) {
        if (!kind_of(pool, job)) {
            continue;
        }
        const auto chosen = wanted.find(&job);
        const Rank rank = chosen == wanted.end() ? own_rank(pool, job) : chosen->second;
        const bool is_urgent = chosen != wanted.end() || is_lent(pool.priorities.rank_of(job.priority));
        if (needs_change(pool, job, rank) &&
            (is_urgent || (job.state == JobState::pending && ++updates <= most_updates))) {
            change_rank(pool, job, rank);
        }
    }
}

/// With the gang scheduler each layer of `interactive` is a partition, and Slurm gives up on a job at the first full
/// one.
void Backfiller::choose_layers(const Pool& pool, const Queue& queue, const Schedule& schedule) {
    const Strings layers = pool.interactive_partitions();
    if (layers.size() == 1) {
        return;
    }
    for (const auto& job : queue) {
        if (job.state != JobState::pending || !job.stops_slurm() || job.wait == QueuedJob::Wait::untried ||
            kind_of(pool, job) != JobKind::interactive) {
            continue;
        }
        const auto start = std::ranges::find(schedule.starts_now, &job, &Schedule::Start::job);
        const bool claims = schedule.claimant && schedule.claimant->job == &job;
        const std::string layer = start != schedule.starts_now.end() ? layers.at(start->layer)
                                  : claims                           ? layers.at(schedule.claimant->layer)
                                                                     : std::string(job.first_partition());
        if (job.partition != layer) {
            try_or_log(fmt::format("job {}", job.label), [&] { m_slurmctld.move_to_partition(job.id, layer); });
        }
    }
}

/// Slurm's backfill takes the memory of a job that it could suspend to be free, so it keeps none for a member's job.
/// The jobs that it would let pass get a begin time, which runs out by itself.
void Backfiller::defer_passing_jobs(const PoolState& state, const Schedule& schedule) {
    const SortedQueue sorted = sort_queue(state.pool, state.queue);
    int updates = 0;
    for (const Jobs& line : {sorted.members, sorted.external}) {
        for (const auto* job : line | std::views::take(backfill_depth)) {
            // A member's job loses its age by this, so it is left alone until it fits.
            const bool would_pass = is_external(state.pool, *job)
                                        ? std::ranges::count(schedule.starts_now, job, &Schedule::Start::job) == 0
                                        : schedule.delays.contains(job->id);
            if (would_pass && job->is_ready() && job->eligible < state.now + deferral / 2 &&
                ++updates <= most_updates) {
                try_or_log(fmt::format("job {}", job->label),
                           [&] { m_slurmctld.set_begin_time(job->id, state.now + deferral); });
            }
        }
    }
}

bool Backfiller::may_go_first(const QueuedJob& job, bool has_rank, Timestamp now) {
    const Timestamp since = m_lent_at.try_emplace(job.id, now).first->second;
    return now < since + time_to_start || (has_rank && job.wait != QueuedJob::Wait::resources);
}

void Backfiller::act(const PoolState& state, const Schedule& schedule) {
    const std::scoped_lock lock(m_mutex);
    if (m_is_stopped) {
        return;
    }
    const Pool& pool = state.pool;
    std::erase_if(m_lent_at, [&](const auto& entry) { return state.now > entry.second + time_to_retry; });

    std::map<const QueuedJob*, Rank> wanted;
    const auto lend = [&](const QueuedJob& job, Rank rank) {
        m_last_loan = state.now;
        if (job.array.waiting > 1) {
            // The task becomes a job of its own. The array's other tasks are then looked at again.
            if (wanted.emplace(&job, own_rank(pool, job)).second) {
                change_rank(pool, job, rank, job.array.next_task);
            }
        } else if (rank != Rank::backfilled ||
                   may_go_first(job, pool.priorities.rank_of(job.priority) == rank, state.now)) {
            wanted[&job] = rank;
        }
    };
    if (const QueuedJob* job = overdue_job(state)) {
        lend(*job, Rank::overdue);
    }
    choose_layers(pool, state.queue, schedule);

    const bool must_defer = pool.uses_gang() && member_waits_for_external_memory(state);
    const Schedule checked =
        must_defer || lets_any_pass(schedule) ? schedule_now(m_slurmctld.state_of(pool, state.queue)) : Schedule{};
    for (const auto& start : checked.starts_now) {
        if (start.passes) {
            lend(*start.job, Rank::backfilled);
        }
    }
    if (checked.claimant && checked.claimant->passes) {
        lend(*checked.claimant->job, Rank::claimant);
    }
    set_ranks(pool, state.queue, wanted);
    if (must_defer) {
        defer_passing_jobs(state, checked);
    }
}

void Backfiller::stop(const Cluster& cluster, Timestamp now) {
    const std::scoped_lock lock(m_mutex);
    m_is_stopped = true;
    for (const auto& job : now > m_last_loan + time_to_retry ? Queue{} : m_slurmctld.queue(cluster)) {
        const Pool* pool = cluster.pool_of_partition(job.partition);
        if (pool != nullptr && kind_of(*pool, job) && is_lent(pool->priorities.rank_of(job.priority))) {
            change_rank(*pool, job, own_rank(*pool, job));
        }
    }
}

} // namespace burro
