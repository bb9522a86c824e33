#pragma once

#include "burro/policy/admission.hpp"
#include "burro/policy/cluster.hpp"

#include <functional>

// Which pool or partition of a cluster a request is for, and the decision on it there.
namespace burro {

/// What one user is in each pool; nothing where they are not enrolled.
using UserClassLookup = std::function<std::optional<UserClass>(const Pool&)>;

/// The first pool of which the user is a member, or null.
const Pool* home_pool(const Cluster& cluster, const UserClassLookup& user_class_in);

/// The partitions that the request names, or the default. Without one: the user's own pool, or else the
/// first ordinary partition, or else the first pool. An ordinary partition that does not suit gives way to one that
/// does.
std::string route(const Cluster& cluster, const UserClassLookup& user_class_in, const JobRequest& request);

Decision judge_submission(const Cluster& cluster, const UserClassLookup& user_class_in, JobRequest request);
Decision judge_update(const Cluster& cluster, const JobRequest& current, const JobRequest& change);

} // namespace burro
