#pragma once

#include "burro/host_limits/cards.hpp"
#include "burro/host_limits/processes.hpp"
#include "burro/policy/queue.hpp"

#include <mutex>

namespace burro::host_limits {

/// Watches this node's interactive jobs, and gives and lifts their cards.
class CardWatch {
public:
    /// Takes up the cards that were given before a restart.
    CardWatch();

    void look(const Pool& pool);
    /// An admin's decision: Card::red or Card::none.
    void give(const Pool& pool, JobId job, Card card);
    [[nodiscard]] std::vector<CardRecord> list(std::optional<Uid> owner);

private:
    using Clock = std::chrono::steady_clock;

    struct WatchedJob {
        Cgroup cgroup;
        std::optional<QueuedJob> job; ///< Nothing unless it is interactive.
        InteractiveUseMonitor monitor;
        Clock::time_point last_look;
        FractionalSeconds cpu_demand{};
        Timestamp last_input;
    };

    void find_interactive_jobs(const Pool& pool);
    void judge(const Pool& pool, WatchedJob& watched);
    void record_card(const WatchedJob& watched, bool by_admin);

    std::mutex m_mutex;
    std::map<JobId, WatchedJob> m_watched;
    std::map<JobId, CardRecord> m_records;
    Clock::time_point m_next_look;
};

} // namespace burro::host_limits
