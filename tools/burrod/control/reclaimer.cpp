#include "reclaimer.hpp"

#include "burro/base/error.hpp"
#include "burro/host/log.hpp"
#include "burro/host/tally.hpp"
#include "burro/slurm/controller.hpp"
#include "burro/slurm/stepd.hpp"

#include <algorithm>

namespace burro {
namespace {

constexpr std::string_view comment_prefix = "burro: ";

/// A victim that cannot be told or woken must still give way.
template <typename Action>
void attempt(JobId job, const Action& action) {
    try_or_log(fmt::format("job {}", raw(job)), action);
}

void tell(const Pool& pool, JobId job, const std::string& message) {
    attempt(job, [&] {
        const auto text = std::string(comment_prefix) + message;
        if (!slurm::LocalSteps(job, pool.machine.name).tell(text)) {
            slurm::tell_job(job, text);
        }
    });
}

void evict(const Pool& pool, const QueuedJob& victim, JobId claimant) {
    const char* why = "a member of the project needs this job's GPU, which external jobs only borrow";
    tell(pool, victim.id,
         fmt::format("{}. {}", why,
                     victim.requeueable
                         ? "The job is requeued: it will start again from the beginning, and add to this output."
                         : "The job cannot be requeued, so it is cancelled."));
    if (victim.comment.empty()) {
        attempt(victim.id,
                [&] { slurm::set_comment(victim.id, fmt::format("{}GPU reclaimed for a member", comment_prefix)); });
    }
    attempt(victim.id, [&] { slurm::LocalSteps(victim.id, pool.machine.name).wake(); });
    const bool requeued = slurm::requeue(victim.id);
    if (!requeued) {
        slurm::cancel(victim.id);
    }
    count_one(requeued ? Tally::requeued_for_gpu : Tally::cancelled_for_gpu);
    log("{} job {} to free GPUs for job {}", requeued ? "requeued" : "cancelled", raw(victim.id), raw(claimant));
}

} // namespace

void Reclaimer::act(const Pool& pool, const Queue& queue) {
    // The queue in hand may be old, so it only says whether a closer look is worth the requests.
    std::optional<Reclaim> reclaim;
    Queue fresh;
    if (choose_reclaim(pool, queue, {}, now()) && slurm::takes_jobs(pool.machine.name)) {
        const auto reservations = slurm::load_reservations(pool.machine);
        fresh = slurm::load_queue();
        reclaim = choose_reclaim(pool, fresh, reservations, now());
    }
    const auto victims = reclaim ? reclaim->victims : std::vector<JobId>{};
    std::erase_if(m_warned, [&](const auto& entry) { return std::ranges::count(victims, entry.first) == 0; });

    const Seconds grace = pool.policy.gpu.reclaim_grace;
    bool grace_is_over = true;
    for (const JobId victim : victims) {
        const auto [warned, is_new] = m_warned.emplace(victim, now());
        if (is_new && grace > Seconds{0}) {
            tell(pool, victim,
                 fmt::format("a member of the project is waiting for this job's GPU. Unless that changes, "
                             "the job will be stopped in {}.",
                             spoken(grace)));
        }
        grace_is_over = grace_is_over && now() >= warned->second + grace;
    }
    for (const JobId victim : grace_is_over ? victims : std::vector<JobId>{}) {
        evict(pool, *std::ranges::find(fresh, victim, &QueuedJob::id), reclaim->claimant);
    }
}

} // namespace burro
