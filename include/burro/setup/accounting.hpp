#pragma once

#include "burro/policy/cluster.hpp"
#include "burro/setup/conf_file.hpp"

// The cluster's QOS and accounts, in sacctmgr's words. They keep the limits in force with burrod or the plugin gone.
namespace burro::setup {

/// The description of each QOS and account that is ours to change.
inline constexpr std::string_view ownership_mark = "managed by slurm-burro";

/// Values by name, each as sacctmgr shows it. An empty value is unset.
using Entities = std::vector<std::pair<std::string, Settings>>;

struct Accounting {
    Entities qos; ///< One that is preempted comes before its preemptor.
    Entities accounts;
};

/// The fields of a QOS and of an account's association that we set, for `sacctmgr show ... format=`.
const Strings& qos_fields();
const Strings& account_fields();

Accounting design_accounting(const Cluster& cluster);

/// The arguments of each `sacctmgr -i` call that leads from `current` to `wanted`.
/// Throws Error if the site has something of its own under one of our names.
std::vector<Strings> accounting_changes(const Accounting& current, const Accounting& wanted,
                                        const std::string& cluster);

/// Moves the limits on GPUs into calls of their own. slurmdbd knows GPUs only once slurmctld has told it of them.
std::vector<Strings> take_gpu_limits(std::vector<Strings>& calls);

/// The calls that restore what those changes modify. What they add can stay: nothing refers to it.
std::vector<Strings> accounting_undo(const Accounting& current, const Accounting& wanted, const std::string& cluster);

} // namespace burro::setup
