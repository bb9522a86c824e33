#include "queue_views.hpp"

#include "burro/ipc/published.hpp"

namespace burro {

QueueView QueueViews::of(const std::string& node) {
    using Clock = std::chrono::steady_clock;
    const std::scoped_lock lock(m_mutex);
    if (const auto start = Clock::now(); start >= m_fresh_until) {
        m_views = load_queue_views(applied_cluster());
        m_fresh_until = Clock::now() + Seconds{1} + 10 * (Clock::now() - start);
    }
    return m_views.at(m_views.contains(node) ? node : "");
}

} // namespace burro
