// The cluster's QOS and accounts. They keep the limits in force with burrod or the plugin gone.
#pragma once

#include "burro/policy/cluster.hpp"
#include "burro/slurm_config/conf_file.hpp"

namespace burro::slurm_config {

/// Starts the description of each QOS and account that is ours to change.
inline constexpr std::string_view ownership_mark = "managed by slurm-burro";
/// All clusters on a slurmdbd share its QOS, so theirs go on with " for CLUSTER as NAME". Slurm 22.05 puts the
/// description in SLURM_JOB_QOS, where the SPANK plugin cuts it down to the name.
std::string qos_description(std::string_view cluster, std::string_view name);

/// A QOS, or an account with its association on this cluster.
struct QosOrAccount {
    enum class Kind { qos, account };

    Kind kind{};
    std::string name;
    /// In sacctmgr's words, with a key for each resource, as in "GrpTRES=cpu". An empty value is unset.
    Settings settings;

    [[nodiscard]] bool is_ours() const { return value_of(settings, "Description").starts_with(ownership_mark); }
    /// Release 0.1 named no cluster, and the first to apply takes such a QOS.
    [[nodiscard]] bool is_another_clusters(std::string_view cluster) const {
        const std::string description = value_of(settings, "Description");
        return is_ours() && description != ownership_mark && description != qos_description(cluster, name);
    }
};
using QosAndAccounts = std::vector<QosOrAccount>;

/// What the policy needs, each after all that it names. A key that is left out is the admin's to set.
QosAndAccounts design_accounting(const Cluster& cluster, std::string_view cluster_name = "");

struct AccountingChange {
    QosOrAccount entity;            ///< With only the settings that change.
    std::optional<Settings> before; ///< Their present values. Nothing for an entity that is new.
};
using AccountingChanges = std::vector<AccountingChange>;

/// Throws Error if the site has something of its own under one of our names.
AccountingChanges accounting_changes(const QosAndAccounts& current, const QosAndAccounts& wanted);
/// Moves the limits on GPUs into changes of their own. slurmdbd knows GPUs only once slurmctld has told it of them.
AccountingChanges take_gpu_limits(AccountingChanges& changes);
/// Restores what the changes modify. What they add can stay: nothing refers to it.
AccountingChanges undone(const AccountingChanges& changes);

/// The arguments with which sacctmgr would make the change, for admins to read.
Strings sacctmgr_words(const AccountingChange& change, const std::string& cluster);

} // namespace burro::slurm_config
