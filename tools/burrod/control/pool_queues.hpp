#pragma once

#include "burro/policy/cluster.hpp"
#include "burro/policy/schedule.hpp"

#include <memory>
#include <mutex>

namespace burro {

/// Each pool's jobs, as last loaded. One thread refreshes them, and any may read them.
class PoolQueues {
public:
    struct View {
        Queue jobs;
        Schedule schedule; ///< As if the node were up and had no reservation. It points into `jobs`.
    };

    /// False if nothing has changed.
    bool refresh(const Cluster& cluster);
    /// Empty until a refresh has had the pool.
    [[nodiscard]] std::shared_ptr<const View> of(const std::string& pool) const;

private:
    using Views = std::map<std::string, View>;

    Timestamp m_seen;
    std::optional<Timestamp> m_reload_at;
    mutable std::mutex m_mutex;
    std::shared_ptr<const Views> m_views = std::make_shared<const Views>();
};

} // namespace burro
