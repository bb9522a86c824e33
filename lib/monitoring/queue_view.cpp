#include "burro/monitoring/queue_view.hpp"

#include "burro/base/hosts.hpp"
#include "burro/host/users.hpp"
#include "burro/policy/waiting.hpp"
#include "burro/slurm/queue.hpp"

#include <algorithm>
#include <fmt/core.h>

namespace burro {
namespace {

constexpr std::size_t most_waiting_a_user = 1000;
/// Past so many, each further user adds only ten.
constexpr std::size_t most_waiting = 3000;
constexpr std::size_t longest_name = 200;

/// Names often differ only at the end, so the middle goes.
std::string short_name(std::string_view name) {
    if (name.size() <= longest_name) {
        return printable(name);
    }
    const auto start_of_character = [&](std::size_t at) {
        for (; at > 0 && continues_character(name[at]); --at) {
        }
        return at;
    };
    return printable(name.substr(0, start_of_character(longest_name / 2))) + "…" +
           printable(
               name.substr(std::max(start_of_character(name.size() - longest_name / 2), name.size() - longest_name)));
}

QueueViewJob entry_for(const QueuedJob& job, const Pool* pool, const WaitExplainer& explain,
                       std::map<Uid, std::string>& user_names) {
    if (!user_names.contains(job.owner)) {
        user_names.emplace(job.owner, user_name(job.owner));
    }
    return {.id = job.id,
            .label = job.is_waiting_array() ? fmt::format("{}_[{}]", raw(job.array.id), job.array.tasks) : job.label,
            .name = short_name(job.name),
            .owner = job.owner,
            .user = user_names.at(job.owner),
            .partition =
                pool != nullptr ? pool->shown_partition(job.first_partition()) : std::string(job.first_partition()),
            .is_external = pool != nullptr && is_external(*pool, job),
            .state = job.state,
            .size = resources_of(job),
            .since = job.holds_resources() ? job.started : job.submitted,
            .ends = job.ends,
            .wait = job.state == JobState::running   ? ""
                    : job.state == JobState::pending ? explain(job)
                                                     : explain_job(job, nullptr, {}).summary,
            .spare_threads = job.spare_threads,
            .clock_start =
                job.time_limit < std::chrono::years{1} ? std::max(job.ends - job.time_limit, job.started) : job.started,
            .tasks = job.array.waiting,
            .gpu_indexes = job.gpu_indexes};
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
        queue_views[node.name] = {.node = node,
                                  .privacy = privacy,
                                  .tracks_memory = pool == nullptr || pool->policy.memory.enforce,
                                  .free = slurm::free_on(node, pool)};
    }

    const Queue queue = slurm::load_queue(cluster, slurm::Reclaimed::included);
    std::map<const Pool*, WaitExplainer> explainers{{nullptr, WaitExplainer(nullptr)}};
    const auto queues = queues_by_pool(cluster.pools, queue);
    for (const Pool& pool : cluster.pools) {
        // What others' jobs leave is not for everyone to know.
        const PoolState pool_state{pool, queues.at(pool.policy.pool), now()};
        explainers.emplace(&pool, WaitExplainer(privacy.jobs ? nullptr : &pool_state));
    }
    Jobs jobs = jobs_of(queue);
    std::ranges::sort(jobs, goes_first);
    std::map<Uid, std::string> user_names;
    for (const auto* job : jobs) {
        const Pool* pool = cluster.pool_of_partition(job->first_partition());
        const auto entry = [&] { return entry_for(*job, pool, explainers.at(pool), user_names); };
        if (job->holds_resources()) {
            for (const auto& node : expand_hosts(job->nodes)) {
                queue_views[node].running.push_back(entry());
            }
        } else if (pool != nullptr) {
            QueueView& view = queue_views[pool->machine.name];
            const std::size_t most = view.waiting.size() < most_waiting ? most_waiting_a_user : 10;
            if (job->state == JobState::cancelled) {
                view.cancelled.push_back(entry());
            } else if (job->state == JobState::pending && ++view.waiting_counts[job->owner] <= most) {
                view.waiting.push_back(entry());
            }
        }
    }
    return queue_views;
}

} // namespace burro
