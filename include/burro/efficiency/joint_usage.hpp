#pragma once

#include "burro/efficiency/measured_usage.hpp"

#include <map>

// The usage and the summary of a run on several nodes.
namespace burro {

/// What each node measured of one run, by the node's name in slurm.conf.
using Parts = std::map<std::string, Measurement>;

/// Puts a measurement among the parts if it is of this run, and no other of its node fits or says more.
void add_part(Parts& parts, const Measurement& measurement, const accounting::JobRecord& run);

/// A row for each node of `allocation`. One that has no part keeps its allocation, and no other figure.
Usage join_parts(std::vector<NodeUsage> allocation, const Parts& parts, const accounting::JobRecord& run);

/// Adds `joined` to what the run's summary has. No row loses figures by it, so the order of the nodes is immaterial.
SummaryPlan plan_joint_summary(Usage joined, const accounting::JobRecord& run);

/// What a node does with its own part: it never writes, since two writers could lose each other's rows.
SummaryPlan::Action plan_part(const Measurement& measurement, const accounting::JobRecord& run);

} // namespace burro
