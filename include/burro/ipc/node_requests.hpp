#pragma once

#include "burro/efficiency/measured_usage.hpp"
#include "burro/ipc/message.hpp"
#include "burro/ipc/paths.hpp"
#include "burro/ipc/socket.hpp"

#include <map>

namespace burro {

struct QueueView;
struct Readings;

enum class ReportFormat { text, json };
/// The job is named as in "123" or "120_3".
using ReportRequest = std::pair<std::string, ReportFormat>;

void to_json(Json& json, const Measurement& value);
void from_json(const Json& json, Measurement& value);

} // namespace burro

// What `burrod node` can be asked. Its requests.cpp says by whom.
namespace burro::node {

// These give only what Slurm's PrivateData lets the caller see.
inline constexpr Operation<std::vector<JobId>, std::vector<Measurement>> measurements{"measurements"};
inline constexpr Operation<std::vector<JobId>, Readings> readings{"readings"};
/// Empty unless the job runs on this node alone.
inline constexpr Operation<ReportRequest, std::string> report{"report"};

/// The folder of each running job's cgroup.
inline constexpr Operation<Nothing, std::map<JobId, std::string>> job_cgroups{"job-cgroups"};

inline constexpr Operation<Nothing, Readings> all_readings{"all-readings"};
inline constexpr Operation<Nothing, QueueView> queue_view{"queue-view"};
inline constexpr Operation<Nothing, std::string> metrics_token{"metrics-token"};
inline constexpr Operation<Uid, bool> sees_all_jobs{"sees-all-jobs"};

/// Asks this host's. Throws Unreachable or Error.
template <typename Op>
auto ask(Op operation, const typename Op::Argument& argument = {}, Seconds timeout = Seconds{5}) {
    return operation.result(exchange(paths::node_socket(), operation.request(argument), timeout));
}

} // namespace burro::node
