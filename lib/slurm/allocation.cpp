#include "burro/slurm/allocation.hpp"

#include "burro/base/hosts.hpp"
#include "calls.hpp"
#include "internals/job_resources.hpp"

#include <numeric>
#include <span>

namespace burro::slurm {
namespace {

/// `listed` are the nodes that slurmctld names: for a job that is ending, only those that are not done. A job that has
/// lost or given back a node has fewer than `nodes` in both.
void fill(std::vector<NodeUsage>& nodes, const JobResources& resources, const Strings& listed) {
    const std::span repeats(resources.cpu_array_reps, resources.cpu_array_cnt);
    const auto count = std::accumulate(repeats.begin(), repeats.end(), std::size_t{});
    if (resources.cpus == nullptr || (count != nodes.size() && count != listed.size())) {
        return;
    }
    std::size_t i = 0;
    for (auto& node : nodes) {
        if (i < count && (count == nodes.size() || node.name == listed[i])) {
            node.cpus = resources.cpus[i];
            if (resources.memory_allocated != nullptr && resources.memory_allocated[i] > 0) {
                node.allocated_memory = Bytes::from_mib(resources.memory_allocated[i]);
            }
            ++i;
        }
    }
}

} // namespace

std::vector<NodeUsage> nodes_of(const accounting::JobRecord& run) {
    std::vector<NodeUsage> nodes;
    for (auto& name : expand_hosts(run.nodes)) {
        nodes.push_back({.name = std::move(name)});
    }
    return nodes;
}

std::vector<NodeUsage> allocation_of(const accounting::JobRecord& run) {
    auto nodes = nodes_of(run);
    job_info_msg_t* message = nullptr;
    if ((slurm_load_job)(&message, slurm_id(run.id), SHOW_ALL | SHOW_LOCAL | SHOW_DETAIL) != SLURM_SUCCESS) {
        return nodes;
    }
    const Owned<job_info_msg_t> owned(message, slurm_free_job_info_msg);
    for (const auto& job : std::span(message->job_array, message->record_count)) {
        const bool same_run = !run.start || run.start == Timestamp{Seconds{job.start_time}};
        if (JobId{job.job_id} == run.id && same_run && job.job_resrcs != nullptr) {
            fill(nodes, resources_given_to(job), expand_hosts(or_empty(job.nodes)));
        }
    }
    return nodes;
}

} // namespace burro::slurm
