#pragma once

#include "burro/setup/node.hpp"

// What a cluster needs in Slurm's files. docs/scheduling.md says why.
namespace burro::setup {

/// For slurm.conf. Lists keep the site's items. An empty value means that the setting must be absent.
Settings global_settings(const Cluster& cluster, const Host& host, const Settings& site);

/// One PartitionName line each.
std::vector<Settings> partitions(const Cluster& cluster, const Host& host);

Settings cgroup_settings(const Policy& policy);

} // namespace burro::setup
