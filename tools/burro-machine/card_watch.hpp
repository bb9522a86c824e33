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
    /// A user sees their own cards. Root and the admins see all, and may give and clear them.
    std::string answer(Uid caller, const std::string& request);

private:
    using Clock = std::chrono::steady_clock;

    struct WatchedJob {
        Path cgroup;
        std::optional<QueuedJob> job; ///< Nothing unless it is interactive.
        InteractiveUseMonitor monitor;
        Clock::time_point last_look;
        FractionalSeconds cpu_demand{};
        Timestamp last_input;
    };

    void find_interactive_jobs(const Pool& pool);
    void judge(const Pool& pool, WatchedJob& watched);
    void book(const WatchedJob& watched, bool by_admin);
    [[nodiscard]] std::string list(std::optional<Uid> owner = {}) const;

    std::mutex m_mutex;
    std::map<JobId, WatchedJob> m_watched;
    std::map<JobId, CardRecord> m_records;
    Clock::time_point m_next_look;
};

} // namespace burro::host_limits
