#pragma once

#include "burro/monitoring/page.hpp"
#include "burro/policy/policy.hpp"
#include "http.hpp"

#include <mutex>

namespace burro::web {

/// All that is served. It asks `burrod node` at its own pace, and a client only ever gets what is already here.
class Monitor {
public:
    explicit Monitor(const Policy& policy);

    // Each of these does nothing until it is due, and has one thread that calls it.
    void refresh_readings();
    void refresh_queue_view(unsigned node_count);
    void refresh_rights();

    /// Null until the first view of the queue has come, since until then it is not known what is private.
    Body page_for(std::optional<Uid> viewer);

    /// Null without the right token. Throws Error while the token is not known.
    Body metrics_for(std::string_view token);

private:
    using Clock = std::chrono::steady_clock;

    struct Rights {
        bool sees_all = false;
        std::optional<Clock::time_point> checked;
    };

    void check_viewers();

    const bool m_has_page;
    const bool m_has_metrics;
    Clock::time_point m_next_readings;
    Clock::time_point m_next_queue_view;
    Clock::time_point m_next_token;

    std::mutex m_mutex;
    Page m_page;
    bool m_page_is_ready = false;
    std::map<std::optional<Uid>, Body> m_pages;    ///< Made on demand. Root's is for all who see everything.
    std::shared_ptr<const QueueView> m_queue_view; ///< Null while slurmctld does not answer.
    Body m_metrics;
    std::string m_token;
    std::map<Uid, Rights> m_viewers;
};

} // namespace burro::web
