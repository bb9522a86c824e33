#include "burro/measure/node_client.hpp"

#include "burro/ipc/control_requests.hpp"
#include "burro/measure/node_figures.hpp"

namespace burro {
namespace {

/// The caller asks Slurm instead of a daemon that does not answer.
std::string empty_on_failure(const std::function<std::string()>& ask) {
    try {
        return ask();
    } catch (const Error&) {
        return {};
    }
}

} // namespace

std::optional<std::string> running_job_report(const std::string& job, ReportFormat format) {
    auto report = empty_on_failure([&] { return node::ask(node::report, {job, format}); });
    if (report.empty() && place_in_cluster()) {
        report = empty_on_failure([&] { return control::ask_primary(control::report, {job, format}); });
    }
    return report.empty() ? std::nullopt : std::optional(std::move(report));
}

std::vector<Measurement> on_node(std::vector<Measurement> measurements, const std::string& node) {
    for (auto& measurement : measurements) {
        measurement.usage.nodes.front().name = node;
    }
    return measurements;
}

void send_parts(const std::string& node, std::span<const Measurement> parts) {
    while (!parts.empty()) {
        const auto batch = parts.first(std::min<std::size_t>(parts.size(), 1000));
        control::ask_primary(control::add_parts, on_node({batch.begin(), batch.end()}, node));
        parts = parts.subspan(batch.size());
    }
}

} // namespace burro
