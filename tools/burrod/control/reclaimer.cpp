#include "reclaimer.hpp"

#include "burro/host/log.hpp"
#include "burro/ipc/event_counter.hpp"
#include "burro/policy/reclaim.hpp"

#include <algorithm>

namespace burro {
namespace {

using namespace std::chrono_literals;

const char* what_it_borrows(const QueuedJob& victim) {
    return victim.gpus.empty() ? "memory" : "GPU";
}

/// Whether Slurm has tried the job, and found it within all of its limits. While GPUs are short, Slurm may hold all of
/// the node's against the limit of a job with --gpus, so there the schedule's own count decides.
bool lacks_only_resources(const QueuedJob& job) {
    return job.wait == QueuedJob::Wait::resources || job.wait == QueuedJob::Wait::owner_gpu_limit;
}

std::string fate_of(const QueuedJob& victim) {
    return victim.requeueable ? "The job is requeued: it will start again from the beginning, and add to this output."
                              : "The job cannot be requeued, so it is cancelled.";
}

} // namespace

void Reclaimer::evict(const Pool& pool, const QueuedJob& victim, const QueuedJob& claimant) {
    const bool requeued = m_slurmctld.evict(
        victim, pool.machine.name,
        fmt::format("a member of the project needs this job's {}, which external jobs only borrow. {}",
                    what_it_borrows(victim), fate_of(victim)));
    count_one(requeued ? EventCounter::requeued_for_gpu : EventCounter::cancelled_for_gpu);
    log("{} job {} to free its {} for job {}", requeued ? "requeued" : "cancelled", raw(victim.id),
        what_it_borrows(victim), claimant.label);
}

Reclaimer::Notice Reclaimer::give_notice(const Pool& pool, const QueuedJob& victim, Timestamp now) {
    Notice notice{.given = now, .is_requeueable = victim.requeueable};
    // A job that cannot be asked or told must still give way.
    const auto subject = fmt::format("job {}", raw(victim.id));
    try_or_log(subject, [&] {
        const bool has_own = !victim.comment.empty() && !victim.comment.starts_with(slurm::warning_question);
        notice.warning = m_slurmctld.warning_of(victim, has_own               ? victim.comment
                                                        : victim.gpus.empty() ? memory_reclaim_comment
                                                                              : gpu_reclaim_comment);
    });
    const Seconds ahead = notice.time_to_save = notice.warning ? std::min(notice.warning->ahead, longest_warning) : 0s;
    if (const Seconds left = pool.policy.gpu.reclaim_grace + ahead; left > 0s) {
        try_or_log(subject, [&] {
            m_slurmctld.tell(
                victim.id, pool.machine.name,
                fmt::format(
                    "a member of the project is waiting for this job's {}. Unless that changes, the job will be "
                    "stopped in {}{}.{}",
                    what_it_borrows(victim), human_duration(left), victim.requeueable ? " and requeued" : "",
                    ahead > 0s ? fmt::format(" It gets its own signal {} before that.", human_duration(ahead)) : ""));
        });
    }
    return notice;
}

/// A job that ends at its signal has not finished its work, whether or not it is still a victim.
void Reclaimer::follow_up(const Queue& queue, const Jobs& victims, Timestamp now) {
    std::erase_if(m_notices, [&](const auto& entry) {
        const auto& [id, notice] = entry;
        if (std::ranges::count(victims, id, &QueuedJob::id) > 0) {
            return false;
        }
        if (!notice.warned) {
            return true;
        }
        const auto job = std::ranges::find(queue, id, &QueuedJob::id);
        if (job != queue.end() && job->state != JobState::pending) {
            return job->holds_resources() && now > *notice.warned + notice.time_to_save + longest_warning;
        }
        if (job != queue.end() || (notice.is_requeueable && m_slurmctld.requeue_if_ended(id))) {
            count_one(EventCounter::requeued_for_gpu);
            log("job {} is requeued after its own signal", raw(id));
        }
        return true;
    });
}

void Reclaimer::warn(const Pool& pool, const QueuedJob& victim, Notice& notice, Timestamp now) {
    const bool is_first_warning = !notice.warned;
    notice.warned = notice.warned.value_or(now);
    try_or_log(fmt::format("job {}", raw(victim.id)), [&] {
        if (victim.state == JobState::suspended) {
            m_slurmctld.wake(victim.id, pool.machine.name);
        }
        if (is_first_warning) {
            m_slurmctld.send(*notice.warning, victim.id);
        }
    });
}

void Reclaimer::act(const Cluster& cluster, const Pool& pool, bool has_claim, Timestamp now) {
    if (!has_claim && m_notices.empty() && (m_claims.is_empty() || now < m_last_look + 2s)) {
        return;
    }
    m_last_look = now;
    const Queue queue = queues_by_pool({pool}, m_slurmctld.queue(cluster)).at(pool.policy.pool);
    const PoolState state = m_slurmctld.state_of(pool, queue);
    const Schedule schedule = schedule_now(state);
    m_claims.update(pool, queue);
    const QueuedJob* claimant = schedule.claimant ? schedule.claimant->job : nullptr;
    const bool is_due =
        claimant != nullptr && lacks_only_resources(*claimant) && m_claims.allows(*claimant, schedule.victims);
    const Jobs victims = is_due ? schedule.victims : Jobs{};
    follow_up(queue, victims, state.now);

    // The member needs all of them gone, so each may run until the last has had its time.
    Timestamp end_at;
    for (const auto* victim : victims) {
        if (!m_notices.contains(victim->id)) {
            m_notices[victim->id] = give_notice(pool, *victim, state.now);
        }
        Notice& notice = m_notices[victim->id];
        const Timestamp grace_ends = notice.given + pool.policy.gpu.reclaim_grace;
        end_at = std::max(end_at, notice.earliest_end(grace_ends, state.now));
        if (notice.warning && state.now >= grace_ends) {
            m_claims.record(*claimant, victims, state.now);
            warn(pool, *victim, notice, state.now);
        }
    }
    for (const auto* victim : state.now >= end_at ? victims : Jobs{}) {
        m_claims.record(*claimant, victims, state.now);
        evict(pool, *victim, *claimant);
        m_notices.erase(victim->id);
    }
}

} // namespace burro
