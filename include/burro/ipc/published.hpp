#pragma once

#include "burro/policy/cluster.hpp"

// The snapshots under /var/lib/burro. Each is missing until it has been published, and throws if damaged.
namespace burro {

std::optional<Cluster> published_cluster();
/// Only a controller has them.
std::optional<Rosters> published_rosters();
/// The pool on this host's node, if it has one.
std::optional<Pool> published_pool();
/// That pool's roster. Empty on a host that is no controller.
Roster roster_of(const Pool& pool);

/// These throw Error, telling the user what to do, if no policy has been applied.
Cluster applied_cluster();
/// Cluster::rules_of_this_host()
Pool applied_pool();

} // namespace burro
