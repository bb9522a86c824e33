#pragma once

#include "burro/policy/sorted_queue.hpp"

namespace burro {

/// The victims that each waiting job has had. If a job does not start once they have gone, our idea of it is wrong, and
/// more victims would not help. It is kept on disk, so that a restart grants no second set.
class Claims {
public:
    Claims();

    [[nodiscard]] bool allows(const QueuedJob& claimant, const Jobs& victims) const;
    void record(const QueuedJob& claimant, const Jobs& victims, Timestamp now);
    /// Forgets the jobs that no longer wait, and those whose room another member's job has taken.
    void update(const Pool& pool, const Queue& queue);
    [[nodiscard]] bool is_empty() const { return m_claims.empty(); }

private:
    struct Claim {
        Timestamp made;
        std::vector<JobId> victims;
    };

    void save() const;

    std::map<std::string, Claim> m_claims; ///< By the claimant's label; of an array, by its next task's.
};

} // namespace burro
