#pragma once

#include "burro/policy/cluster.hpp"
#include "burro/policy/waiting.hpp"
#include "burro/slurm/nodes.hpp"

namespace burro {

/// The cluster now, asked of slurmctld with the caller's own rights. So it holds nothing that PrivateData hides.
struct ClusterState {
    /// Throws Error if no policy has been applied or slurmctld does not answer.
    ClusterState();

    Cluster cluster;
    std::vector<slurm::Node> nodes;
    Queue queue;
    bool may_hide_jobs = false;

    /// Null if it is hidden.
    [[nodiscard]] const slurm::Node* node_of(const Pool& pool) const;
    /// Nothing if both the jobs and the node are hidden.
    [[nodiscard]] std::optional<PoolState> state_of_pool(const Pool& pool) const;
    [[nodiscard]] Explanation explain(const QueuedJob& job) const;
};

/// The user's name, or else number, fit for a terminal.
std::string shown_name(Uid user);

} // namespace burro
