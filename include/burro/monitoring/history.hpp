#pragma once

#include "burro/efficiency/job_record.hpp"
#include "burro/policy/policy.hpp"

#include <nlohmann/json_fwd.hpp>

// A run's past, from the series that /metrics or jobstats' exporters gave to Prometheus.
namespace burro {

struct History {
    using Curve = std::vector<std::optional<double>>; ///< Shares of the allocation, in equal steps from start to end.

    std::optional<Usage> usage; ///< Nothing unless the samples cover nearly all of the run.
    Curve cpu;
    Curve memory;
    Curve gpu;
};

/// The requests, each a path below the address and a query string, whose answers history_in() takes.
Strings history_requests(const accounting::JobRecord& run, Timestamp now);
History history_in(const Strings& answers, const accounting::JobRecord& run, Timestamp now);

/// Asks Prometheus, with the token if there is one. Throws Error.
History fetch_history(const Policy::Prometheus& prometheus, const accounting::JobRecord& run);

void to_json(nlohmann::json& json, const History& value);
void from_json(const nlohmann::json& json, History& value);

} // namespace burro
