#include "burro/monitoring/queue_view.hpp"

#include "burro/base/hosts.hpp"
#include "burro/host/users.hpp"
#include "burro/policy/waiting.hpp"
#include "burro/slurm/queue.hpp"

#include <algorithm>

namespace burro {
namespace {

constexpr std::size_t most_waiting_a_user = 10;
constexpr std::size_t longest_name = 200;

QueueViewJob entry_for(const QueuedJob& job, const Pool* pool, std::map<Uid, std::string>& user_names) {
    if (!user_names.contains(job.owner)) {
        user_names.emplace(job.owner, user_name(job.owner));
    }
    return {.id = job.id,
            .label = job.label,
            .name = printable(job.name.substr(0, longest_name)),
            .owner = job.owner,
            .user = user_names.at(job.owner),
            .partition =
                pool != nullptr ? pool->shown_partition(job.first_partition()) : std::string(job.first_partition()),
            .is_external = pool != nullptr && is_external(*pool, job),
            .state = job.state,
            .size = resources_of(job),
            .since = job.holds_resources() ? job.started : job.submitted,
            .ends = job.ends,
            .wait = job.holds_resources() ? "" : explain_wait(job),
            .spare_threads = job.spare_threads};
}

} // namespace

std::size_t QueueView::waiting_count() const {
    std::size_t sum = 0;
    for (const auto& [owner, count] : waiting_counts) {
        sum += count;
    }
    return sum;
}

std::map<std::string, QueueView> load_queue_views(const Cluster& cluster) {
    const slurm::Privacy privacy = slurm::load_privacy();
    std::map<std::string, QueueView> queue_views{{"", {.privacy = privacy}}};
    for (const auto& node : slurm::load_nodes()) {
        const Pool* pool = cluster.pool_on(node.name);
        queue_views[node.name] = {node, privacy, pool == nullptr || pool->policy.memory.enforce};
    }

    const Queue queue = slurm::load_queue(cluster);
    Jobs jobs = jobs_of(queue);
    std::ranges::sort(jobs, goes_first);
    std::map<Uid, std::string> user_names;
    for (const auto* job : jobs) {
        const Pool* pool = cluster.pool_of_partition(job->first_partition());
        if (job->holds_resources()) {
            for (const auto& node : expand_hosts(job->nodes)) {
                queue_views[node].running.push_back(entry_for(*job, pool, user_names));
            }
        } else if (job->state == JobState::pending && pool != nullptr) {
            if (QueueView& queue_view = queue_views[pool->machine.name];
                ++queue_view.waiting_counts[job->owner] <= most_waiting_a_user) {
                queue_view.waiting.push_back(entry_for(*job, pool, user_names));
            }
        }
    }
    return queue_views;
}

} // namespace burro
