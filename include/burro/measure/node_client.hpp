#pragma once

#include "burro/efficiency/measured_usage.hpp"

#include <span>

// Questions to this machine's `burrod node`, which respects Slurm's PrivateData, and the form of its figures.
namespace burro {

inline constexpr const char* node_socket = "/run/burrod-node/socket";

/// To a node, followed by " JOB" for each job. Answers their measurements.
inline constexpr const char* usage_verb = "usage";
/// To `burrod control`, as in node_relay.hpp: pairs of node and such a list. Answers pairs of node and measurements,
/// with the last that a lost node sent.
inline constexpr const char* figures_verb = "figures";
/// To `burrod control`: "text" or "json", and a job. Answers the report, or nothing unless cgroups measure it now.
inline constexpr const char* report_verb = "report";
/// To `burrod control`, from root: a pair of node and its measurements of runs on several nodes.
inline constexpr const char* parts_verb = "parts";

/// Empty where the daemon does not run or does not answer.
std::string ask_node(const std::string& request);

enum class ReportFormat { text, json };

/// The finished report of a job ("123" or "120_3") that is running, which spares the caller libslurm.
std::optional<std::string> running_job_report(std::string_view job, ReportFormat format);

/// Gives this node's parts of runs on several nodes to `burrod control`. Throws Error.
void send_parts(const std::string& node, std::span<const Measurement> parts);

/// One line, "FORMAT JOB OWNER BEGAN JS1 [open|lost]", as the daemon sends and spools it. Decoding throws Error.
std::string encode_measurement(const Measurement& measurement);
Measurement decode_measurement(std::string_view line);

std::string encode_measurements(std::span<const Measurement> measurements);
/// A node measures under its host name, so the rows get `node`, its name in slurm.conf.
std::vector<Measurement> decode_measurements(std::string_view lines, const std::string& node);

} // namespace burro
