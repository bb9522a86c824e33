#pragma once

#include "burro/efficiency/joint_usage.hpp"

#include <span>

namespace burro {

/// This host's node, or "" if it is none. Nothing on a machine that stands alone, where every job is its own.
std::optional<std::string> place_in_cluster();

/// What the nodes have on runs that are live, or whose summaries are not in Slurm's accounting. PrivateData is
/// respected. A daemon that does not answer only leaves figures out.
class NodeFigures {
public:
    /// Takes any number of runs, and asks all their nodes at once.
    explicit NodeFigures(std::span<const accounting::JobRecord* const> runs);

    /// Nothing if no node has figures for this run. `allocation` adds to the rows of a run on several nodes.
    [[nodiscard]] std::optional<Usage> of(const accounting::JobRecord& run,
                                          std::vector<NodeUsage> allocation = {}) const;

    [[nodiscard]] Parts parts_of(const accounting::JobRecord& run) const;

private:
    void add(std::vector<Measurement> measurements);
    void ask_this_node(const std::vector<JobId>& jobs, const std::string& name);
    void ask_other_nodes(const std::map<std::string, std::vector<JobId>>& jobs);

    std::multimap<JobId, Measurement> m_measurements;
};

} // namespace burro
