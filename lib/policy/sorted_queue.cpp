#include "burro/policy/sorted_queue.hpp"

#include <algorithm>

namespace burro {

Jobs jobs_of(const Queue& queue) {
    Jobs jobs(queue.size());
    std::ranges::transform(queue, jobs.begin(), [](const QueuedJob& job) { return &job; });
    return jobs;
}

std::optional<JobKind> kind_of(const Pool& pool, const QueuedJob& job) {
    if (pool.is_batch(job.partition)) {
        return pool.class_of_account(job.account) == UserClass::external ? JobKind::external_batch
                                                                         : JobKind::member_batch;
    }
    return pool.is_interactive(job.first_partition()) ? std::optional(JobKind::interactive) : std::nullopt;
}

bool is_external(const Pool& pool, const QueuedJob& job) {
    return kind_of(pool, job) == JobKind::external_batch;
}

Rank rank_for(JobKind kind, bool is_long, bool has_gpu) {
    if (kind == JobKind::interactive) {
        return has_gpu ? Rank::interactive_gpu : Rank::interactive;
    }
    if (kind == JobKind::external_batch || is_long) {
        return has_gpu ? Rank::low_gpu : Rank::low;
    }
    return has_gpu ? Rank::normal_gpu : Rank::normal;
}

Rank own_rank(const Pool& pool, const QueuedJob& job) {
    const bool is_long = !pool.has_external_users() && job.qos == pool.long_qos();
    const Rank rank = rank_for(kind_of(pool, job).value(), is_long, !job.gpus.empty());
    return rank == Rank::normal && pool.priorities.rank_of(job.priority) == Rank::overdue ? Rank::overdue : rank;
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
        for (const auto& node : job.pool_nodes) {
            by_node.at(node)->push_back(job);
        }
        const auto& index = job.holds_resources() ? by_node : by_partition;
        if (const auto own = index.find(job.holds_resources() ? std::string_view(job.nodes) : job.first_partition());
            own != index.end()) {
            own->second->push_back(std::move(job));
        }
    }
    return queues;
}

SortedQueue sort_queue(const Pool& pool, const Queue& queue) {
    SortedQueue sorted;
    std::vector<std::pair<std::int64_t, const QueuedJob*>> waiting;
    for (const auto& job : queue) {
        if (job.runs_on(pool.machine.name)) {
            sorted.running.push_back(&job);
        } else if (job.state == JobState::pending && job.wait != QueuedJob::Wait::held && kind_of(pool, job)) {
            waiting.emplace_back(pool.priorities.total_at(own_rank(pool, job), job.priority), &job);
        }
    }
    const auto order = [](const auto& entry) {
        const QueuedJob& job = *entry.second;
        return std::tuple(-entry.first, job.submitted, job.array.id == JobId{} ? job.id : job.array.id,
                          job.is_waiting_array(), job.id);
    };
    std::ranges::sort(waiting, {}, order);
    for (const auto& [priority, job] : waiting) {
        (is_external(pool, *job) ? sorted.external : sorted.members).push_back(job);
    }
    return sorted;
}

bool goes_first(const QueuedJob* a, const QueuedJob* b) {
    return std::tuple(b->is_ready(), b->priority.total, a->id) < std::tuple(a->is_ready(), a->priority.total, b->id);
}

} // namespace burro
