#include "cluster_service.hpp"

#include "burro/ipc/control_client.hpp"
#include "burro/ipc/paths.hpp"
#include "burro/ipc/periodic_tasks.hpp"
#include "burro/ipc/port.hpp"
#include "burro/measure/node_client.hpp"
#include "burro/report/lookup.hpp"
#include "burro/slurm/allocation.hpp"
#include "burro/slurm/live_jobs.hpp"
#include "burro/slurm/privacy.hpp"
#include "burro/slurm/session.hpp"
#include "multi_node_summaries.hpp"

#include <atomic>

namespace burro {
namespace {

using namespace std::chrono_literals;

Strings figures_for(Uid caller, MultiNodeSummaries& summaries, const Strings& request) {
    auto measurements = summaries.gather(relay::paired(request));
    slurm::hide_private(measurements, caller);
    NodeTexts lines;
    for (const auto& measurement : measurements) {
        lines[measurement.usage.nodes.front().name] += encode_measurement(measurement);
    }
    return relay::flattened(lines);
}

Strings report_for(Uid caller, MultiNodeSummaries& summaries, bool as_json, const JobName& name) {
    for (auto& job : slurm::load_job_records(name.id)) {
        // An array's own id stands for all of its tasks.
        if (job.display_id != name.text() || !job.is_live() || (job.uid != caller && !slurm::sees_all_jobs(caller))) {
            continue;
        }
        auto nodes = spans_nodes(job) ? slurm::allocation_of(job) : slurm::nodes_of(job);
        NodeTexts lists;
        for (const auto& node : nodes) {
            lists[node.name] = fmt::format(" {}", raw(job.id));
        }
        Parts parts;
        for (const auto& measurement : summaries.gather(lists)) {
            add_part(parts, measurement, job);
        }
        auto usage = join_parts(std::move(nodes), parts, job);
        if (usage.source == UsageSource::cgroup) {
            const auto pool = pool_for_reports(job.partition);
            const JobReport report{std::move(job), std::move(usage)};
            return {as_json ? report_json(report, pool) : report_text(report, pool)};
        }
    }
    return {};
}

Strings answer(NodeRequestBroker& broker, MultiNodeSummaries& summaries, Uid caller, std::string_view verb,
               const Strings& texts) {
    if (verb == relay::forward) {
        return relay::flattened(broker.ask(caller, relay::paired(texts)));
    }
    if (verb == figures_verb) {
        return figures_for(caller, summaries, texts);
    }
    if (verb == report_verb) {
        return report_for(caller, summaries, texts.at(0) == "json", typed_job_name(texts.at(1)));
    }
    if (caller != Uid::root) {
        throw Error("only root may speak for a node");
    }
    if (verb == relay::poll_requests) {
        return broker.poll_requests(texts);
    }
    for (const auto& [node, lines] : relay::paired(texts)) {
        summaries.add(decode_measurements(lines, node));
    }
    return {};
}

/// 0 for none. `burrod control` also runs on backup controllers and pools' nodes.
unsigned port_on(const Cluster& cluster) {
    return control::is_primary(cluster) ? cluster.control_port().value_or(0) : 0;
}

/// The port opens, moves and closes as the policy changes.
void follow_port(PeriodicTasks& tasks, const RequestHandler& handler) {
    static std::atomic<unsigned> wanted = 0;
    tasks.add("policy", 200ms, [](const Cluster& cluster) { wanted = port_on(cluster); });
    tasks.add_unwatched("port", 200ms, [&](const Cluster& cluster) {
        if (const auto port = port_on(cluster); port != 0) {
            wanted = port;
            serve(static_cast<std::uint16_t>(port), cluster.munge_socket, handler, [&] { return wanted == port; });
        }
    });
}

} // namespace

void serve_cluster(PeriodicTasks& tasks, const RequestHandler& handler) {
    static NodeRequestBroker broker;
    static MultiNodeSummaries summaries(broker);
    static const RequestHandler whole = [handler](Uid caller, const std::string& request) {
        const auto end = request.find('\n');
        const auto verb = std::string_view(request).substr(0, end);
        if (end == std::string::npos || !(verb == relay::forward || verb == relay::poll_requests ||
                                          verb == figures_verb || verb == report_verb || verb == parts_verb)) {
            return handler(caller, request);
        }
        slurm::initialise();
        const auto texts = relay::unpack_texts(std::string_view(request).substr(end + 1));
        return relay::pack_texts(answer(broker, summaries, caller, verb, texts));
    };
    follow_port(tasks, whole);
    tasks.add("summaries", 200ms, [](const Cluster& /*cluster*/) { summaries.make_pass(); });
    tasks.add_service([] { serve(paths::control_socket, whole); });
}

} // namespace burro
