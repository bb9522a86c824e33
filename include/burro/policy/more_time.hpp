// Whether a user may have more time for a job that is running.
#pragma once

#include "burro/policy/capacity.hpp"

namespace burro {

/// Nothing if the job may run for so much longer. Otherwise the reason, and how much it could have.
/// The words tell nothing of other jobs.
std::optional<std::string> objection_to_more_time(const PoolState& pool_state, const QueuedJob& job, Minutes more);

} // namespace burro
