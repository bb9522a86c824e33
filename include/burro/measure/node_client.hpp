#pragma once

#include "burro/efficiency/measured_usage.hpp"

#include <map>

// Questions to this machine's `burrod node`, which respects Slurm's PrivateData.
// Where it does not run or does not answer, the answers are empty.
namespace burro {

inline constexpr const char* node_socket = "/run/burrod-node/socket";

/// The figures of jobs that run on this node, or whose summaries are not in Slurm's accounting.
class NodeFigures {
public:
    /// Takes any number of jobs, in one request for each 50,000.
    explicit NodeFigures(const std::vector<JobId>& jobs);

    /// Nothing if the node has no figures for this run.
    [[nodiscard]] std::optional<Usage> of(const accounting::JobRecord& run) const;

private:
    std::multimap<JobId, Measurement> m_measurements;
};

enum class ReportFormat { text, json };

/// The finished report of a job ("123" or "120_3") that runs on this node, which spares the caller libslurm.
std::optional<std::string> running_job_report(std::string_view job, ReportFormat format);

/// One line, "FORMAT JOB OWNER BEGAN JS1", as the daemon sends and spools it. Decoding throws Error.
std::string encode_measurement(const Measurement& measurement);
Measurement decode_measurement(std::string_view line);

} // namespace burro
