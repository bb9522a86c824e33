#include "reclaimer.hpp"

#include "burro/base/error.hpp"
#include "burro/host/log.hpp"
#include "burro/link/tally.hpp"
#include "burro/slurm/controller.hpp"
#include "burro/slurm/nodes.hpp"
#include "burro/slurm/queue.hpp"

#include <algorithm>

namespace burro {
namespace {

void evict(const Pool& pool, const QueuedJob& victim, JobId claimant) {
    const auto message = fmt::format(
        "a member of the project needs this job's GPU, which external jobs only borrow. {}",
        victim.requeueable ? "The job is requeued: it will start again from the beginning, and add to this output."
                           : "The job cannot be requeued, so it is cancelled.");
    const bool requeued = slurm::evict(victim, pool.machine.name, message, reclaim_comment);
    count_one(requeued ? Tally::requeued_for_gpu : Tally::cancelled_for_gpu);
    log("{} job {} to free GPUs for job {}", requeued ? "requeued" : "cancelled", raw(victim.id), raw(claimant));
}

void warn(const Pool& pool, JobId victim) {
    try_or_log(fmt::format("job {}", raw(victim)), [&] {
        slurm::tell(victim, pool.machine.name,
                    fmt::format("a member of the project is waiting for this job's GPU. Unless that changes, "
                                "the job will be stopped in {}.",
                                spoken(pool.policy.gpu.reclaim_grace)));
    });
}

} // namespace

void Reclaimer::act(const Pool& pool, bool has_claim) {
    std::optional<Reclaim> reclaim;
    Queue fresh;
    if (has_claim && slurm::takes_jobs(pool.machine.name)) {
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
            warn(pool, victim);
        }
        grace_is_over = grace_is_over && now() >= warned->second + grace;
    }
    for (const JobId victim : grace_is_over ? victims : std::vector<JobId>{}) {
        evict(pool, *std::ranges::find(fresh, victim, &QueuedJob::id), reclaim->claimant);
    }
}

} // namespace burro
