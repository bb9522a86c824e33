#pragma once

#include "burro/setup/node.hpp"

// What a policy changes on nodes.
namespace burro::setup {

/// Gives a pool's node what the policy says of it, and one schedulable CPU for each hardware thread. Throws Error.
void adapt_for_pool(ConfiguredNode& node, const Policy& policy);

/// Throws Error if slurm.conf gives the node other GPUs.
void add_hardware(ConfiguredNode& node, const NodeRules& rules);

/// Slurm fills the lightest nodes first, so special ones stay free for the jobs that need them.
/// If the site has weighed any of the nodes, its weights stay.
void weigh_by_plainness(const std::vector<ConfiguredNode*>& nodes);

} // namespace burro::setup
