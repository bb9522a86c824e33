#pragma once

#include "burro/setup/node.hpp"

// What a pool needs in Slurm's files. docs/scheduling.md says why.
namespace burro::setup {

/// For slurm.conf. Lists keep the site's items. An empty value means that the setting must be absent.
Settings global_settings(const Pool& pool, const Host& host, const Settings& site, bool alone_in_cluster);

/// One PartitionName line each.
std::vector<Settings> partitions(const Pool& pool, const Host& host);

Settings cgroup_settings(const Pool& pool);

} // namespace burro::setup
