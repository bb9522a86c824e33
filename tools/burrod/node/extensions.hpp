#pragma once

#include "burro/policy/weights.hpp"
#include "burro/slurm/controller.hpp"

#include <functional>

namespace burro {

/// Lengthens the time limits of jobs that had to share. What each was given is kept on disk, so that the bound
/// holds across restarts and a requeued job starts again with the limit that it asked for.
class Extensions {
public:
    explicit Extensions(slurm::Slurmctld& slurmctld);

    void add_loss(const Pool& pool, const QueuedJob& job, FractionalSeconds lost, Timestamp now);

    /// Forgets the jobs that no longer run here. A requeued one gets back the limit that it asked for.
    void close_ended(const std::function<bool(JobId)>& is_followed);

private:
    struct Grant {
        Timestamp started;
        Minutes granted{};
        FractionalSeconds lost{};
        Timestamp next_request; ///< Spares slurmctld when nothing can be done.
    };

    void save() const;
    /// While one does, no external job keeps its memory for longer than it could so far.
    bool member_needs_memory(const Pool& pool, Timestamp now);

    slurm::Slurmctld& m_slurmctld;
    std::map<JobId, Grant> m_grants;
    bool m_member_needs_memory = false;
    Timestamp m_next_look;
};

} // namespace burro
