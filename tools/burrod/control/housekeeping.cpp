#include "housekeeping.hpp"

#include "burro/host/log.hpp"
#include "burro/policy/sorted_queue.hpp"
#include "burro/slurm/controller.hpp"

#include <algorithm>

namespace burro {
namespace {

/// The gang scheduler never resumes a held job, which would keep its memory and GPUs for ever.
void release_started_jobs(slurm::Slurmctld& slurmctld, const Pool& pool, const Queue& queue) {
    for (const auto& job : queue) {
        if (job.holds_resources() && job.held_by_owner && pool.is_batch(job.partition)) {
            slurmctld.release(job.id);
            log("released job {}, which its owner held after it had started", raw(job.id));
        }
    }
}

/// After a change of the sharing, waiting jobs go to the partitions that are now theirs.
void move_waiting_jobs(slurm::Slurmctld& slurmctld, const Pool& pool, const Queue& queue) {
    const std::map<JobKind, Strings> homes{{JobKind::member_batch, {pool.batch_partition(UserClass::member)}},
                                           {JobKind::external_batch, {pool.batch_partition(UserClass::external)}},
                                           {JobKind::interactive, pool.interactive_partitions()}};
    for (const auto& job : queue) {
        const auto kind = job.state == JobState::pending ? kind_of(pool, job) : std::nullopt;
        if (kind && !contains(homes.at(*kind), job.partition) &&
            !std::ranges::is_permutation(split_list(job.partition), homes.at(*kind))) {
            slurmctld.move_to_partition(job.id, join(homes.at(*kind), ","));
        }
    }
}

/// After a change to weighted sharing, nothing else would resume them. An admin's `scontrol suspend` sets priority 0.
void resume_paused_jobs(slurm::Slurmctld& slurmctld, const Pool& pool, const Queue& queue) {
    std::vector<JobId> paused;
    for (const auto& job : queue) {
        if (job.state == JobState::suspended && job.priority.total != 0 && pool.is_batch(job.partition)) {
            paused.push_back(job.id);
        }
    }
    if (!paused.empty()) {
        slurmctld.resume_after_gang(paused);
    }
}

} // namespace

void fix_stuck_jobs(slurm::Slurmctld& slurmctld, const Pool& pool, const Queue& queue) {
    if (pool.uses_gang()) {
        release_started_jobs(slurmctld, pool, queue);
    } else {
        resume_paused_jobs(slurmctld, pool, queue);
    }
    move_waiting_jobs(slurmctld, pool, queue);
}

} // namespace burro
