#pragma once

#include "burro/policy/weights.hpp"

#include <functional>

namespace burro {

/// Lengthens the time limits of jobs that had to share. What each was given is kept on disk, so that the bound
/// holds across restarts and a requeued job starts again with the limit that it asked for.
class Extensions {
public:
    Extensions();

    void add_loss(const Pool& pool, const QueuedJob& job, FractionalSeconds lost);

    /// Settles the jobs that no longer run here.
    void close_ended(const std::function<bool(JobId)>& is_followed);

private:
    struct Account {
        Timestamp started;
        Minutes granted{};
        FractionalSeconds lost{};
        std::chrono::steady_clock::time_point next_request; ///< Spares slurmctld when nothing can be done.
    };

    void save() const;
    /// While one does, no external job keeps its memory for longer than it could so far.
    bool member_needs_memory(const Pool& pool);

    std::map<JobId, Account> m_accounts;
    bool m_member_needs_memory = false;
    std::chrono::steady_clock::time_point m_next_look;
};

} // namespace burro
