#pragma once

#include "burro/policy/schedule.hpp"
#include "burro/slurm/controller.hpp"

#include <mutex>

namespace burro {

/// Has Slurm start the jobs that schedule_now lets pass, by lending each the highest rank until it has started. Nothing
/// else is changed, so without this Slurm schedules as it always does. It also gives every job its own rank.
class Backfiller {
public:
    explicit Backfiller(slurm::Slurmctld& slurmctld) : m_slurmctld(slurmctld) {}

    /// Both are for a node that is up and has no reservation. They only say whether to look more closely.
    void act(const PoolState& state, const Schedule& schedule);
    /// Takes back all that is lent, and lends no more.
    void stop(const Cluster& cluster, Timestamp now);

private:
    /// Whether the job may have the highest rank now. One that Slurm has refused must not keep others waiting.
    bool may_go_first(const QueuedJob& job, bool has_rank, Timestamp now);
    void change_rank(const Pool& pool, const QueuedJob& job, Rank rank, std::optional<unsigned> task = {});
    void set_ranks(const Pool& pool, const Queue& queue, const std::map<const QueuedJob*, Rank>& wanted);
    void choose_layers(const Pool& pool, const Queue& queue, const Schedule& schedule);
    void defer_passing_jobs(const PoolState& state, const Schedule& schedule);

    slurm::Slurmctld& m_slurmctld;
    std::mutex m_mutex;
    bool m_is_stopped = false;
    Timestamp m_last_loan;
    std::map<JobId, Timestamp> m_lent_at;
};

} // namespace burro
