#pragma once

#include "burro/slurm_config/node.hpp"

// What a policy changes on nodes.
namespace burro::slurm_config {

/// Keeps the layout that slurm-burro 0.1.0 gave a pool's node, for as long as jobs run that were placed in it.
void declare_threads_as_sockets(ConfiguredNode& node);

/// Gives a pool's node the memory and GPUs that the policy says it has. Throws Error.
void adapt_for_pool(ConfiguredNode& node, const Policy& policy);

/// Throws Error if slurm.conf gives the node other GPUs.
void add_hardware(ConfiguredNode& node, const NodeRules& rules);

/// Slurm fills the lightest nodes first, so special ones stay free for the jobs that need them.
/// If the site has weighed any of the nodes, its weights stay.
void weigh_by_plainness(const std::vector<ConfiguredNode*>& nodes);

} // namespace burro::slurm_config
