#pragma once

#include "burro/policy/policy.hpp"
#include "policy_values.hpp"

// The keys of burro.yaml, and how the value of each is read.
namespace burro {

/// By key, as in "batch.max_time". A setter throws Error on a bad value.
template <typename Target>
using Setters = std::map<std::string, void (*)(Target&, const YAML::Node&), std::less<>>;

const Setters<Policy>& policy_keys();
const Setters<PartitionRules>& partition_keys();
const Setters<NodeRules>& node_keys();

/// Whether a key or section is one that Slurm has once, so that no pool can have its own.
bool is_cluster_wide(std::string_view key);

} // namespace burro
