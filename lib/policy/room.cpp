#include "burro/policy/room.hpp"

#include <algorithm>

namespace burro {

void Room::add(const GpuCounts& counts, Bytes memory, long sign) {
    for (const auto& [model, count] : counts) {
        gpus[model] += model.empty() ? 0 : sign * count;
        gpus[""] += sign * count;
    }
    memory_mib += sign * static_cast<long>(memory.mib());
}

bool Room::has_gpus_for(const QueuedJob& job) const {
    const auto has = [&](std::string_view model, long count) {
        const auto found = gpus.find(model);
        return count <= (found == gpus.end() ? 0 : found->second);
    };
    return has("", total(job.gpus)) &&
           std::ranges::all_of(job.gpus, [&](const auto& entry) { return has(entry.first, entry.second); });
}

bool is_external(const Pool& pool, const QueuedJob& job) {
    return pool.class_of_account(job.account) == UserClass::external && pool.is_batch(job.partition);
}

bool is_member_batch(const Pool& pool, const QueuedJob& job) {
    return pool.class_of_account(job.account) == UserClass::member && pool.is_batch(job.partition);
}

std::map<std::string, Queue> queues_by_pool(const std::vector<Pool>& pools, Queue queue) {
    std::map<std::string, Queue> queues;
    std::map<std::string, Queue*, std::less<>> by_node;
    std::map<std::string, Queue*, std::less<>> by_partition;
    for (const Pool& pool : pools) {
        Queue* own = by_node[pool.machine.name] = &queues[pool.policy.pool];
        for (const auto& name : pool.partitions()) {
            by_partition[name] = own;
        }
    }
    for (auto& job : queue) {
        const auto& index = job.holds_resources() ? by_node : by_partition;
        if (const auto own = index.find(job.holds_resources() ? std::string_view(job.nodes) : job.first_partition());
            own != index.end()) {
            own->second->push_back(std::move(job));
        }
    }
    return queues;
}

Lines line_up(const Pool& pool, const Queue& queue) {
    Lines lines;
    for (const auto& job : queue) {
        if (job.holds_resources() && job.nodes == pool.machine.name) {
            lines.running.push_back(&job);
        } else if (job.is_ready() && pool.is_interactive(job.first_partition())) {
            lines.interactive.push_back(&job);
        } else if (job.is_ready() && pool.is_batch(job.partition)) {
            (is_external(pool, job) ? lines.external : lines.members).push_back(&job);
        }
    }
    for (Jobs* line : {&lines.interactive, &lines.members, &lines.external}) {
        std::ranges::sort(*line, [](const QueuedJob* a, const QueuedJob* b) {
            return std::tie(b->priority, a->submitted, a->id) < std::tie(a->priority, b->submitted, b->id);
        });
    }
    return lines;
}

} // namespace burro
