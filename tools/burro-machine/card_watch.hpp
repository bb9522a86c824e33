#pragma once

#include "burro/machine/cards.hpp"
#include "burro/machine/processes.hpp"
#include "burro/policy/queue.hpp"

#include <mutex>

namespace burro::machine {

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

    struct Player {
        Path cgroup;
        std::optional<QueuedJob> job; ///< Nothing unless it is interactive.
        Referee referee;
        Clock::time_point last_look;
        FractionalSeconds cpu_demand{};
        Timestamp last_input;
    };

    void find_players(const Pool& pool);
    void judge(const Pool& pool, Player& player);
    void book(const Player& player, bool by_admin);
    [[nodiscard]] std::string list(std::optional<Uid> owner = {}) const;

    std::mutex m_mutex;
    std::map<JobId, Player> m_players;
    std::map<JobId, Booking> m_bookings;
    Clock::time_point m_next_look;
};

} // namespace burro::machine
