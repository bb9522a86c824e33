#include "pool_queues.hpp"

#include "burro/policy/reclaim.hpp"
#include "burro/policy/room.hpp"
#include "burro/slurm/queue.hpp"

namespace burro {

void PoolQueues::refresh(const Cluster& cluster) {
    auto queue = slurm::load_queue_if_changed(m_seen);
    if (!queue) {
        return;
    }
    auto queues = queues_by_pool(cluster.pools, std::move(*queue));
    auto views = std::make_shared<Views>();
    for (const Pool& pool : cluster.pools) {
        Queue& jobs = queues.at(pool.policy.pool);
        const bool has_claim = choose_reclaim(pool, jobs, {}, now()).has_value();
        (*views)[pool.policy.pool] = {std::move(jobs), has_claim};
    }
    m_views = std::move(views);
}

std::shared_ptr<const PoolQueues::View> PoolQueues::of(const std::string& pool) const {
    const std::shared_ptr<const Views> views = m_views;
    const auto found = views->find(pool);
    return found == views->end() ? std::make_shared<const View>() : std::shared_ptr<const View>(views, &found->second);
}

} // namespace burro
