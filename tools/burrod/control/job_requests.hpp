#pragma once

#include "burro/monitoring/history.hpp"
#include "multi_node_summaries.hpp"

// Users' questions about jobs. Each gives only what PrivateData lets the caller see.
namespace burro {

std::vector<Measurement> measurements_for(Uid caller, MultiNodeSummaries& summaries,
                                          const ByNode<std::vector<JobId>>& jobs);
std::string report_for(Uid caller, MultiNodeSummaries& summaries, const ReportRequest& request);
/// Of the job's last run.
History history_for(Uid caller, JobId id);

/// Returns words for the user. Throws Error if the rules do not allow it.
std::string extend_job(const Cluster& cluster, Uid caller, JobId id, Minutes more);

} // namespace burro
