#pragma once

#include "burro/policy/reclaim.hpp"

namespace burro {

/// Takes GPUs back from external jobs for the member's job that is next to start.
class Reclaimer {
public:
    /// Call it whenever the queue may have changed. It loads the queue again just before it ends a job.
    void act(const Pool& pool, const Queue& queue);

private:
    /// When each present victim was told, while the policy's grace runs.
    std::map<JobId, Timestamp> m_warned;
};

} // namespace burro
