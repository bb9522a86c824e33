#include "housekeeping.hpp"

#include "burro/host/log.hpp"
#include "burro/policy/lines.hpp"
#include "burro/slurm/controller.hpp"

#include <algorithm>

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

/// After a change of the sharing, waiting jobs go to the partitions that are now theirs.
void move_waiting_jobs(const Pool& pool, const Queue& queue) {
    const std::map<Track, Strings> homes{{Track::member_batch, {pool.batch_partition(UserClass::member)}},
                                         {Track::external_batch, {pool.batch_partition(UserClass::external)}},
                                         {Track::interactive, pool.interactive_partitions()}};
    for (const auto& job : queue) {
        const auto track = job.state == QueuedJob::State::pending ? track_of(pool, job) : std::nullopt;
        if (track && !contains(homes.at(*track), job.partition) &&
            !std::ranges::is_permutation(split_list(job.partition), homes.at(*track))) {
            slurm::move_to_partition(job.id, join(homes.at(*track), ","));
        }
    }
}

/// After a change to weighted sharing, nothing else would resume them. An admin's `scontrol suspend` sets priority 0.
void resume_paused_jobs(const Pool& pool, const Queue& queue) {
    std::vector<JobId> paused;
    for (const auto& job : queue) {
        if (job.state == QueuedJob::State::suspended && job.priority.total != 0 && pool.is_batch(job.partition)) {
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
