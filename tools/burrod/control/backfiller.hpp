#pragma once

#include "burro/policy/cluster.hpp"
#include "burro/policy/schedule.hpp"

#include <mutex>

namespace burro {

/// Has Slurm start the jobs that schedule_now lets pass, by lending each the highest rank until it has started. Nothing
/// else is changed, so without this Slurm schedules as it always does. It also gives every job its own rank.
class Backfiller {
public:
    /// `schedule` is for a node that is up and has no reservation. It only says whether to look more closely.
    void act(const Pool& pool, const Queue& queue, const Schedule& schedule);

    /// Takes back all that is lent, and lends no more.
    void stop(const Cluster& cluster);

private:
    /// Whether the job may have the highest rank now. One that Slurm has refused must not keep others waiting.
    bool may_go_first(const QueuedJob& job, bool has_rank);

    std::mutex m_mutex;
    bool m_is_stopped = false;
    Timestamp m_last_loan;
    std::map<JobId, Timestamp> m_lent_at;
};

} // namespace burro
