#pragma once

#include "burro/slurm_config/node.hpp"

namespace burro::slurm_config {

/// What the host is in the cluster.
Cluster::ThisHost place_of(const Host& host, const ConfFile& slurm_conf);

/// Applies the policy to the site's nodes, and leaves in `nodes` what must change on them. Throws Error if they
/// cannot carry it. `slurm_conf` is as the site wrote it, and `present` has our edits too.
Cluster design_cluster(const Policy& policy, const Host& host, const ConfFile& slurm_conf, const ConfFile& present,
                       NodeTable& nodes);

} // namespace burro::slurm_config
