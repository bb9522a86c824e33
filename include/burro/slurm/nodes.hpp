#pragma once

#include "burro/policy/headroom.hpp"

// The cluster's nodes, and what Slurm keeps private. A failed request throws Error.
namespace burro::slurm {

struct Node {
    std::string name;
    Resources size;
    Resources held;     ///< A CPU that two jobs share counts once.
    std::string outage; ///< As in Scene.
};

/// Empty if PrivateData hides them from the caller.
std::vector<Node> load_nodes();
/// Whether Slurm would start a job on the node: it is up, answers and is not draining.
bool takes_jobs(std::string node);

struct Privacy {
    bool jobs = true;
    bool nodes = true;
};

/// From slurmctld, which has the latest.
Privacy load_privacy();

} // namespace burro::slurm
