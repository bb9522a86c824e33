#include "idle_gpus.hpp"

#include "burro/host/log.hpp"

#include <algorithm>

namespace burro {
namespace {

/// Whether `job` is ready and lacks GPUs that the end of `holder` would free. A member never gives way to an external
/// user.
bool waits_for(const Cluster& cluster, const QueuedJob& job, const QueuedJob& holder, unsigned free_gpus) {
    const Pool* pool = cluster.pool_of_partition(holder.partition);
    const bool has_its_node = pool != nullptr ? cluster.pool_of_partition(job.partition) == pool &&
                                                    (is_external(*pool, holder) || !is_external(*pool, job))
                                              : contains(split_list(job.partition), holder.partition);
    return job.is_ready() && has_its_node && total(job.gpus) > free_gpus;
}

} // namespace

void IdleGpus::judge(const Policy::Gpu& rules, const QueuedJob& job, Seconds idle_time, const QueuedJob& waiting,
                     Timestamp now) {
    const auto [warned, is_new] = m_warned.try_emplace(job.id, now);
    const std::string fact = fmt::format("this job has not used its {} for {}, and another job is waiting for one.",
                                         total(job.gpus) == 1 ? "GPU" : "GPUs", human_duration(idle_time));
    if (is_new) {
        log("job {} of uid {} has left its GPUs idle for {}, while job {} waits", job.label, raw(job.owner),
            human_duration(idle_time), waiting.label);
        m_slurmctld.tell(job.id, job.nodes,
                         fact + (rules.idle_cancels ? fmt::format(" Unless that changes, it is cancelled in {}.",
                                                                  human_duration(rules.idle_grace))
                                                    : " If it needs none, please end it."));
    } else if (rules.idle_cancels && now >= warned->second + rules.idle_grace) {
        m_slurmctld.cancel(job, job.nodes, fact + " It is cancelled.");
        log("cancelled job {} for its idle GPUs", job.label);
        m_warned.erase(warned);
    }
}

void IdleGpus::act(const Cluster& cluster, const std::map<JobId, Seconds>& idle_times, Timestamp now) {
    const Policy::Gpu rules = cluster.rules_of_this_host().policy.gpu;
    auto idle = idle_times;
    std::erase_if(idle, [&](const auto& entry) { return !rules.idle_after || entry.second < *rules.idle_after; });
    std::erase_if(m_warned, [&](const auto& entry) { return !idle.contains(entry.first); });
    if (idle.empty()) {
        return;
    }
    const Queue queue = m_slurmctld.queue(cluster);
    unsigned free_gpus = m_slurmctld.free_gpus(cluster.here.node);
    // What is about to come free satisfies a waiting job too, so no more are ended than it needs.
    for (const auto& job : queue) {
        free_gpus += job.state == JobState::completing && job.nodes == cluster.here.node ? total(job.gpus) : 0;
    }
    for (const auto& [id, time] : idle) {
        const auto holder = std::ranges::find(queue, id, &QueuedJob::id);
        const auto waiting = holder == queue.end() || holder->state != JobState::running
                                 ? queue.end()
                                 : std::ranges::find_if(queue, [&](const QueuedJob& job) {
                                       return waits_for(cluster, job, *holder, free_gpus);
                                   });
        if (waiting == queue.end()) {
            m_warned.erase(id);
            continue;
        }
        free_gpus += total(holder->gpus);
        try_or_log("job " + holder->label, [&, time = time] { judge(rules, *holder, time, *waiting, now); });
    }
}

} // namespace burro
