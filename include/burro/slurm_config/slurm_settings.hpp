#pragma once

#include "burro/slurm_config/node.hpp"

// What a cluster needs in Slurm's files. docs/settings.md says why.
namespace burro::slurm_config {

/// PriorityWeight settings, where they are ours to set.
inline constexpr std::uint32_t fair_share_weight = 100'000;
inline constexpr std::uint32_t age_weight = 10'000;

/// For slurm.conf. Lists keep the site's items. An empty value means that the setting must be absent.
Settings global_settings(const Cluster& cluster, const Host& host, const Settings& site, NodeTable& nodes);

/// One PartitionName line each.
std::vector<Settings> partitions(const Cluster& cluster, const Host& host, const Settings& site);

Settings cgroup_settings(const Cluster& cluster);

} // namespace burro::slurm_config
