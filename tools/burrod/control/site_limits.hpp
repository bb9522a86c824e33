#pragma once

#include "burro/policy/enrolment.hpp"
#include "burro/slurm/database.hpp"

namespace burro {

/// Repeats in the pools' associations each change that an admin has made to a user's limits in the site's accounts.
/// What the site had at the last call is kept on disk, so that a limit which is lifted there is lifted here.
void follow_site_limits(const Cluster& cluster, const slurm::Database& database, const People& people);

} // namespace burro
