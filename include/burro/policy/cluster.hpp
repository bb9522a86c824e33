#pragma once

#include "burro/policy/pool.hpp"

namespace burro {

/// An ordinary partition's rules, and what its nodes offered when the policy was applied.
struct Partition {
    PartitionRules rules;
    unsigned node_count = 0;
    unsigned most_cpus = 0; ///< On one node.
    GpuCounts most_gpus;    ///< Of each model, on one node.
    Strings features;       ///< Of any node.
    Bytes memory_per_cpu;   ///< A job's default.
};

/// A policy applied to a whole Slurm, as one of its hosts sees it. A workstation is a cluster of one pool.
struct Cluster {
    Policy policy; ///< What holds outside the pools too.
    std::vector<Pool> pools;
    std::vector<Partition> partitions;
    /// Where a job that names no partition goes. If it is empty, route() chooses.
    std::string default_partition;
    unsigned node_count = 1;
    std::string controller; ///< The primary controller's address.
    std::string slurm_user = "root";

    struct ThisHost {
        std::string node; ///< Its name in slurm.conf; empty on a host that runs no jobs.
        bool is_controller = true;
        bool is_backup = false; ///< A controller that stands by.
    } here;

    // Each of these is null if there is none.
    [[nodiscard]] const Pool* pool_on(std::string_view node) const;
    /// Of a list, the first partition that is a pool's counts.
    [[nodiscard]] const Pool* pool_of_partition(std::string_view partitions) const;
    [[nodiscard]] const Partition* partition_named(std::string_view name) const;

    /// The partition that slurm.conf has as its default.
    [[nodiscard]] const std::string& slurms_default() const;

    /// This host's pool. On any other host, a stand-in that has the rules for disks and no others.
    [[nodiscard]] Pool rules_of_this_host() const;

    /// Where `burrod control` takes requests from other hosts. Nothing on a machine that stands alone.
    [[nodiscard]] std::optional<unsigned> control_port() const;

    /// Whether Slurm must refuse users who have no account.
    [[nodiscard]] bool needs_accounts() const;
    /// The account for jobs outside the pools, whose limits they must not use up. Empty if none is needed.
    [[nodiscard]] std::string common_account() const;
    [[nodiscard]] std::string qos_of(const Partition& partition) const;
};

/// The policy of each pool that `policy` describes.
std::vector<Policy> pool_policies(const Policy& policy);

} // namespace burro
