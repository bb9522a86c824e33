#include "burro/measure/node_figures.hpp"

#include "burro/ipc/control_requests.hpp"
#include "burro/ipc/published.hpp"
#include "burro/ipc/socket.hpp"
#include "burro/measure/node_client.hpp"
#include "burro/slurm/allocation.hpp"

#include <utility>

namespace burro {
namespace {

using accounting::JobRecord;

/// These keep a request, and a node's reply through `burrod control`, well within request_limit.
constexpr std::size_t jobs_per_request = 50'000;
constexpr std::size_t jobs_per_relayed_request = 1000;

template <typename Action>
void in_batches(std::span<const JobId> jobs, std::size_t size, const Action& action) {
    for (std::size_t first = 0; first < jobs.size(); first += size) {
        const auto batch = jobs.subspan(first, std::min(size, jobs.size() - first));
        action(std::vector(batch.begin(), batch.end()));
    }
}

} // namespace

std::optional<std::string> place_in_cluster() {
    try {
        const auto cluster = published_cluster();
        return cluster && cluster->control_port() ? std::optional(cluster->here.node) : std::nullopt;
    } catch (const std::exception&) {
        return std::nullopt;
    }
}

NodeFigures::NodeFigures(std::span<const JobRecord* const> runs) {
    const auto here = runs.empty() ? std::nullopt : place_in_cluster();
    std::map<std::string, std::vector<JobId>> jobs;
    for (const auto* run : runs) {
        for (const auto& node : here ? slurm::nodes_of(*run) : std::vector<NodeUsage>(1)) {
            jobs[node.name].push_back(run->id);
        }
    }
    if (const auto own = jobs.extract(here.value_or(""))) {
        ask_this_node(own.mapped(), own.key());
    }
    try {
        ask_other_nodes(jobs);
    } catch (const Error&) { // NOLINT(bugprone-empty-catch): Slurm's own figures stand in
    }
}

void NodeFigures::add(std::vector<Measurement> measurements) {
    for (auto& measurement : measurements) {
        m_measurements.emplace(measurement.job, std::move(measurement));
    }
}

void NodeFigures::ask_this_node(const std::vector<JobId>& jobs, const std::string& name) {
    try {
        in_batches(jobs, jobs_per_request,
                   [&](const auto& batch) { add(on_node(node::ask(node::measurements, batch), name)); });
    } catch (const Error&) { // NOLINT(bugprone-empty-catch): Slurm's own figures stand in
    }
}

void NodeFigures::ask_other_nodes(const std::map<std::string, std::vector<JobId>>& jobs) {
    ByNode<std::vector<JobId>> lists;
    std::size_t count = 0;
    const auto send = [&] {
        add(control::ask_primary(control::measurements, std::exchange(lists, {})));
        count = 0;
    };
    for (const auto& entry : jobs) {
        in_batches(entry.second, jobs_per_relayed_request, [&](const auto& batch) {
            if (lists.contains(entry.first) || count > jobs_per_request / 2) {
                send();
            }
            count += (lists[entry.first] = batch).size() + entry.first.size();
        });
    }
    if (!lists.empty()) {
        send();
    }
}

Parts NodeFigures::parts_of(const JobRecord& run) const {
    Parts parts;
    for (auto [entry, end] = m_measurements.equal_range(run.id); entry != end; ++entry) {
        add_part(parts, entry->second, run);
    }
    return parts;
}

std::optional<Usage> NodeFigures::of(const JobRecord& run, std::vector<NodeUsage> allocation) const {
    const auto parts = parts_of(run);
    if (parts.empty()) {
        return std::nullopt;
    }
    if (!spans_nodes(run)) {
        return with_allocation(parts.begin()->second.usage, run);
    }
    return with_breakdown(join_parts(allocation.empty() ? slurm::nodes_of(run) : std::move(allocation), parts, run));
}

} // namespace burro
