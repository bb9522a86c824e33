#pragma once

#include "burro/policy/reclaim.hpp"

namespace burro {

/// Takes GPUs back from external jobs for the member's job that is next to start.
class Reclaimer {
public:
    /// `has_claim` may be out of date, and only says whether a closer look is worth the requests.
    void act(const Pool& pool, bool has_claim);

private:
    /// When each present victim was told, while the policy's grace runs.
    std::map<JobId, Timestamp> m_warned;
};

} // namespace burro
