#include "status.hpp"

#include "../commands.hpp"
#include "burro/base/hosts.hpp"
#include "burro/host/log.hpp"
#include "burro/host/users.hpp"
#include "burro/ipc/caller_classes.hpp"
#include "burro/ipc/control_requests.hpp"
#include "burro/monitoring/page.hpp"
#include "burro/policy/admission.hpp"
#include "burro/policy/waiting.hpp"

#include <algorithm>
#include <future>

namespace burro {
namespace status {
namespace {

using NodeReadings = std::map<std::string, Readings>;

/// A node that does not answer leaves its jobs' use unknown.
NodeReadings read_nodes(const ClusterState& cluster_state) {
    ByNode<std::vector<JobId>> jobs;
    for (const auto& job : cluster_state.queue) {
        for (const auto& name : job.holds_resources() ? expand_hosts(job.nodes) : Strings{}) {
            jobs[name].push_back(job.id);
        }
    }
    const auto local = jobs.extract(cluster_state.cluster.here.node);
    ByNode<std::string> requests;
    for (const auto& [name, ids] : jobs) {
        requests[name] = node::readings.request(ids);
    }
    NodeReadings readings;
    try_or_log("burroctl: the jobs' use is unknown", [&] {
        if (local) {
            readings[local.key()] = node::ask(node::readings, local.mapped(), Seconds{2});
        }
        for (const auto& [name, reply] :
             requests.empty() ? requests : control::ask_primary(control::forward, requests)) {
            readings[name] = node::readings.result(reply);
        }
    });
    return readings;
}

void add_nodes(Section& section, const ClusterState& cluster_state) {
    for (const auto& node : cluster_state.nodes) {
        if (cluster_state.cluster.pool_on(node.name) == section.pool) {
            section.nodes.push_back(&node);
            section.size += node.size;
            section.held += node.held;
            section.free += slurm::free_on(node, section.pool);
        }
    }
}

void add_jobs(Section& section, const ClusterState& cluster_state) {
    for (const auto& job : cluster_state.queue) {
        if (job.holds_resources() && cluster_state.cluster.pool_on(job.nodes) == section.pool) {
            section.running.push_back(&job);
        } else if (job.state == JobState::pending &&
                   cluster_state.cluster.pool_of_partition(job.partition) == section.pool) {
            section.waiting.push_back(&job);
        }
    }
    std::ranges::sort(section.waiting, goes_first);
}

void add_use(Section& section, const NodeReadings& readings) {
    std::map<JobId, const QueuedJob*> running;
    for (const auto* job : section.running) {
        running[job->id] = job;
    }
    for (const auto& [node, each] : readings) {
        for (const auto& reading : each.jobs) {
            if (const auto job = running.find(reading.job); job != running.end()) {
                section.use[reading.job] += efficiency(reading, resources_of(*job->second))
                                                .without_spare(job->second->spare_threads, job->second->cpus);
            }
        }
        if (section.pool != nullptr && section.pool->machine.name == node) {
            section.gpus = each.gpus;
            std::ranges::sort(section.gpus, {}, &GpuStatus::minor);
        }
    }
    std::map<Uid, Holder> holders;
    for (const auto* job : section.running) {
        Holder& holder = holders[job->owner];
        ++holder.jobs;
        holder.held += resources_of(*job);
        holder.use += section.use[job->id];
    }
    for (auto& [uid, holder] : holders) {
        holder.uid = uid;
        holder.name = shown_name(uid);
        section.holders.push_back(std::move(holder));
    }
    std::ranges::stable_sort(section.holders, std::greater{},
                             [](const Holder& each) { return std::pair(each.held.gpus, each.held.cpus); });
}

void add_offers(Section& section, const PoolState& pool_state, const CallerClasses& user_class_in) {
    const Pool& pool = pool_state.pool;
    if (!user_class_in.is_known()) {
        section.why_no_offers = "What you could start is unknown, because burrod control does not answer.";
        return;
    }
    if (!user_class_in(pool)) {
        section.why_no_offers = "You have no Slurm account here yet. " + how_to_enrol(pool.policy);
        return;
    }
    section.own_class = user_class_in(pool);
    section.own_limits = pool.limits_of(current_uid(), *section.own_class, pool_state.now);
    const SortedQueue sorted = sort_queue(pool, pool_state.queue);
    for (const JobKind kind : user_class_in(pool) == UserClass::external
                                  ? std::vector{JobKind::external_batch}
                                  : std::vector{JobKind::member_batch, JobKind::interactive}) {
        section.offers.push_back(
            {kind, headroom(pool_state, kind, sorted.running), jobs_ahead(pool, sorted, kind).size()});
    }
}

void add_starts(Section& section, const PoolState& pool_state, bool of_all) {
    Jobs wanted;
    for (const std::size_t place : of_all ? std::vector<std::size_t>{} : places_shown(section)) {
        wanted.push_back(section.waiting[place]);
    }
    if (!section.waiting.empty() && !pool_state.held_in_private) {
        section.starts = forecast(pool_state, wanted).start_times;
    }
}

Section section_for(const Pool* pool, const ClusterState& cluster_state, const CallerClasses& user_class_in,
                    bool with_all_starts) {
    Section section{.pool = pool};
    add_nodes(section, cluster_state);
    add_jobs(section, cluster_state);
    const auto pool_state = pool != nullptr ? cluster_state.state_of_pool(*pool) : std::nullopt;
    const WaitExplainer explain(pool_state ? &*pool_state : nullptr);
    for (const auto* job : section.waiting) {
        section.waits.emplace(job->id, explain(*job));
    }
    if (pool_state) {
        section.reboot = pool_state->reboot;
        add_offers(section, *pool_state, user_class_in);
        add_starts(section, *pool_state, with_all_starts);
    }
    return section;
}

} // namespace
} // namespace status

int run_status(bool json) {
    using namespace status;
    const ClusterState cluster_state;
    auto reading = std::async(std::launch::async, read_nodes, std::cref(cluster_state));
    const CallerClasses user_class_in;
    std::vector<Section> sections;
    sections.reserve(cluster_state.cluster.pools.size() + 1);
    for (const auto& pool : cluster_state.cluster.pools) {
        sections.push_back(section_for(&pool, cluster_state, user_class_in, json));
    }
    if (Section rest = section_for(nullptr, cluster_state, user_class_in, json);
        sections.empty() || !rest.nodes.empty() || !rest.running.empty() || !rest.waiting.empty()) {
        sections.push_back(std::move(rest));
    }
    const NodeReadings readings = reading.get();
    for (auto& section : sections) {
        add_use(section, readings);
    }
    fmt::print("{}", json ? json_of(cluster_state, sections) : text_of(cluster_state, sections));
    return 0;
}

} // namespace burro
