#include "housekeeping.hpp"

#include "burro/host/log.hpp"
#include "burro/policy/room.hpp"
#include "burro/slurm/controller.hpp"

namespace burro {
namespace {

/// The gang scheduler never resumes a held job, which would keep its memory and GPUs for ever.
void release_started_jobs(const Pool& pool, const Queue& queue) {
    for (const auto& job : queue) {
        if (job.holds_resources() && job.held_by_owner && pool.is_batch(job.partition)) {
            slurm::release(job.id);
            log("released job {}, which its owner held after it had started", raw(job.id));
        }
    }
}

/// After a change of the sharing, waiting external jobs go to the partition that is now theirs.
void move_waiting_jobs(const Pool& pool, const Queue& queue) {
    const std::string home = pool.batch_partition(UserClass::external);
    for (const auto& job : queue) {
        if (job.state == QueuedJob::State::pending && is_external(pool, job) && job.partition != home) {
            slurm::move_to_partition(job.id, home);
        }
    }
}

/// After a change to weighted sharing, nothing else would resume them. An admin's `scontrol suspend` sets priority 0.
void resume_paused_jobs(const Pool& pool, const Queue& queue) {
    std::vector<JobId> paused;
    for (const auto& job : queue) {
        if (job.state == QueuedJob::State::suspended && job.priority != 0 && pool.is_batch(job.partition)) {
            paused.push_back(job.id);
        }
    }
    if (!paused.empty()) {
        slurm::resume_after_gang(paused);
    }
}

} // namespace

void tend_queue(const Pool& pool, const Queue& queue) {
    if (pool.uses_gang()) {
        release_started_jobs(pool, queue);
    } else {
        resume_paused_jobs(pool, queue);
    }
    move_waiting_jobs(pool, queue);
}

} // namespace burro
