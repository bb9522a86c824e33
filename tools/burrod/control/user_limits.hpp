#pragma once

#include "burro/policy/enrolment.hpp"
#include "burro/slurm/database.hpp"

namespace burro {

/// Gives these people's associations in the pools the tighter of their limits in the site's accounts and in the policy.
/// Both are kept on disk as they were at the last call, so that a limit which is lifted there is lifted here, and one
/// that an admin has set by hand stays.
void follow_limits(const Cluster& cluster, const Rosters& rosters, const slurm::Database& database,
                   const People& people);

} // namespace burro
