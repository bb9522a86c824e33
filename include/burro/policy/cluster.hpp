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
    bool has_site_partitions = false; ///< slurm.conf has some that are not the policy's.
    bool site_admits_anyone = false;  ///< Without us, Slurm would ask for no account.
    bool sets_priorities = false;     ///< The site has no weights of its own, and no node but the pools'.
    /// The nodes with several threads a core, by that number.
    std::map<unsigned, std::string> threaded_nodes;
    unsigned max_jobs = 10'000; ///< MaxJobCount
    Seconds min_job_age{300};   ///< How long a finished job still counts towards it.
    std::string controller;     ///< The primary controller's address.
    std::string slurm_user = "root";
    std::string munge_socket; ///< Empty for munge's own default.
    bool uses_auth_slurm = false;
    unsigned usual_port = 6821; ///< The first from there on that Slurm leaves free.
    /// Ends the names of our QOS if another cluster on the same slurmdbd has the plain ones.
    std::string qos_suffix;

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

    [[nodiscard]] bool is_pools_account(std::string_view account) const;

    /// The name by which users know a partition, or the first of a list.
    [[nodiscard]] std::string shown_partition(std::string_view partitions) const;

    [[nodiscard]] bool only_reports() const { return policy.profile == Profile::reports; }
    /// Whether every node is a pool's, so that the cluster's settings are the pools' to choose.
    [[nodiscard]] bool is_all_pools() const { return !pools.empty() && node_count == pools.size(); }

    /// How many jobs a pool's external users may have queued, and also how many they may submit while slurmctld
    /// keeps finished ones. Together these leave a fifth of its table of jobs to members.
    [[nodiscard]] unsigned external_job_limit() const;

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
