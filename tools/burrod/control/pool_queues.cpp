#include "pool_queues.hpp"

#include "burro/slurm/owner_limits.hpp"
#include "burro/slurm/queue.hpp"

#include <algorithm>

namespace burro {

bool PoolQueues::refresh(const Cluster& cluster) {
    if (m_reload_at && now() >= *m_reload_at) {
        m_seen = {};
    }
    auto queue = slurm::load_queue_if_changed(m_seen, cluster);
    if (!queue) {
        return false;
    }
    const auto limits = slurm::load_owner_limits(cluster.pools, *queue);
    auto queues = queues_by_pool(cluster.pools, std::move(*queue));
    auto views = std::make_shared<Views>();
    m_reload_at.reset();
    for (const Pool& pool : cluster.pools) {
        View& view = (*views)[pool.policy.pool] = {std::move(queues.at(pool.policy.pool))};
        view.schedule = schedule_now({.pool = pool, .queue = view.jobs, .now = now(), .owner_limits = limits});
        // Slurm counts neither a job's new reason nor a begin time that has come as a change.
        if (std::ranges::any_of(view.jobs, [](const QueuedJob& job) {
                return job.state == JobState::pending && job.wait != QueuedJob::Wait::held;
            })) {
            m_reload_at = now() + Seconds{2};
        }
    }
    const std::scoped_lock lock(m_mutex);
    m_views = std::move(views);
    return true;
}

std::shared_ptr<const PoolQueues::View> PoolQueues::of(const std::string& pool) const {
    const std::scoped_lock lock(m_mutex);
    const std::shared_ptr<const Views>& views = m_views;
    const auto found = views->find(pool);
    return found == views->end() ? std::make_shared<const View>() : std::shared_ptr<const View>(views, &found->second);
}

} // namespace burro
