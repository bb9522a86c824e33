#pragma once

#include "burro/setup/node.hpp"

namespace burro::setup {

/// What the host is in the cluster.
Cluster::ThisHost place_of(const Host& host, const ConfFile& slurm_conf);

/// Applies the policy to the site's nodes, and leaves in `nodes` what must change on them. Throws Error if they
/// cannot carry it.
Cluster design_cluster(const Policy& policy, const Host& host, const ConfFile& slurm_conf, NodeTable& nodes);

} // namespace burro::setup
