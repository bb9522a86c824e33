#pragma once

#include "burro/monitoring/queue_view.hpp"

#include <mutex>

namespace burro {

/// Every node's part of the queue from one reading of the queue, so that slurmctld's work does not grow with the nodes.
class QueueViews {
public:
    /// Any thread may call it. A host that is no node goes by "".
    QueueView of(const std::string& node);

private:
    std::mutex m_mutex;
    std::map<std::string, QueueView> m_views;
    std::chrono::steady_clock::time_point m_fresh_until;
};

} // namespace burro
