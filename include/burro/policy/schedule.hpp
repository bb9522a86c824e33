#pragma once

#include "burro/policy/capacity.hpp"

// When each waiting job of a pool starts, if every job runs to its time limit. Slurm keeps a whole node for a waiting
// job; this keeps only what that job needs. `burrod control` acts on the first moment, and `why` and `status` tell the
// rest.
namespace burro {

/// How far down a line of waiting jobs it looks for one that fits, as Slurm's bf_max_job_test does.
inline constexpr std::size_t backfill_depth = 500;
/// How many starts it foresees for members, and as many for external users.
inline constexpr std::size_t most_starts = 10'000;

struct Schedule {
    struct Start {
        const QueuedJob* job = nullptr; ///< A waiting array is listed once for each task.
        bool passes = false;            ///< Slurm would stop at a job ahead of it.
        std::size_t layer = 0;          ///< Of `interactive`, from 0: the first that has room for it.
    };
    std::vector<Start> starts_now;

    /// The member's job that is next to start, and the external jobs that must end for it.
    std::optional<Start> claimant;
    Jobs victims;

    /// The jobs that fit now, each with the member's job that it would delay.
    std::map<JobId, const QueuedJob*> delays;
    /// Of an array, its next task's. A job that is held, or waits for something unforeseeable, has none.
    std::map<JobId, Timestamp> start_times;
};

/// Looks only as far ahead as it takes to decide what happens now.
Schedule schedule_now(const PoolState& pool_state);
/// With the times of all jobs, or at least of those that are `wanted`.
Schedule forecast(const PoolState& pool_state, const Jobs& wanted = {});

/// Whether the first of the members' interactive or batch jobs lacks memory.
bool member_waits_for_memory(const PoolState& pool_state);
/// The same, if it lacks no more than external jobs hold.
bool member_waits_for_external_memory(const PoolState& pool_state);

/// The member's CPU job that has let GPU jobs go first for as long as the policy allows, or null.
const QueuedJob* overdue_job(const PoolState& pool_state);

} // namespace burro
