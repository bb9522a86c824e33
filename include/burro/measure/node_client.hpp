#pragma once

#include "burro/ipc/node_requests.hpp"

#include <span>

namespace burro {

/// The finished report of a job ("123" or "120_3") that is running, which spares the caller libslurm.
std::optional<std::string> running_job_report(const std::string& job, ReportFormat format);

/// A node measures under its host name. This gives the rows `node`, its name in slurm.conf.
std::vector<Measurement> on_node(std::vector<Measurement> measurements, const std::string& node);

/// Gives this node's parts of runs on several nodes to `burrod control`. Throws Error.
void send_parts(const std::string& node, std::span<const Measurement> parts);

} // namespace burro
