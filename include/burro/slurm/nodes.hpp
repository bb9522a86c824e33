#pragma once

#include "burro/policy/capacity.hpp"

// The cluster's nodes, and what Slurm keeps private. A failed request throws Error.
namespace burro::slurm {

struct Node {
    std::string name;
    Resources size;
    Resources held;          ///< A CPU that two jobs share counts once.
    std::string outage;      ///< As in PoolState.
    bool is_invalid = false; ///< Its slurmd reports less, or other, hardware than slurm.conf says.
    std::string reason;
    Timestamp slurmd_started;
    bool is_reserved = false; ///< Wholly or in part.
};

/// Empty if PrivateData hides them from the caller.
std::vector<Node> load_nodes();
/// What a new job could have of it. `pool` is null for an ordinary node.
Resources free_on(const Node& node, const Pool* pool);

/// Whether Slurm would start a job on the node: it is up, answers and is not draining.
bool takes_jobs(std::string node);

/// The pool now, for those who see all of its jobs.
PoolState load_pool_state(const Pool& pool, const Queue& queue);

/// Of a partition, or for "" of the default one.
std::optional<Seconds> max_time_of(const std::string& partition);

struct Privacy {
    bool jobs = true;
    bool nodes = true;
};

/// From slurmctld, which has the latest.
Privacy load_privacy();

} // namespace burro::slurm
