#pragma once

#include "burro/base/hosts.hpp"
#include "burro/policy/capacity.hpp"
#include "burro/policy/cluster.hpp"

namespace burro::slurm {

/// What a job asked for with --signal.
struct Warning {
    int signal = 0;
    bool is_for_script = false; ///< Otherwise it is for the job's steps.
    Seconds ahead{};
};
/// Only job_submit plugins can see it. So ours answers an update to this comment by adding the warning to it.
inline constexpr std::string_view warning_question = "burro: --signal?";

/// What our daemons have slurmctld do. A failed request throws Error. Unit tests put a model in its place.
class Slurmctld {
public:
    virtual ~Slurmctld() = default;

    // As in queue.hpp and nodes.hpp.
    [[nodiscard]] virtual Queue queue(const Cluster& cluster) const;
    [[nodiscard]] virtual std::optional<QueuedJob> job(JobId id) const;
    [[nodiscard]] virtual std::vector<Reservation> reservations(const Machine& machine) const;
    [[nodiscard]] virtual PoolState state_of(const Pool& pool, const Queue& queue) const;

    [[nodiscard]] virtual unsigned free_gpus(const std::string& node) const;

    /// Writes to the standard error of a job that runs on `node`, which is this host.
    virtual void tell(JobId job, const std::string& node, const std::string& message);
    /// Tells the job, and ends it with SIGTERM first, even if it is paused. True if it is requeued, and false if it
    /// does not allow that and is cancelled.
    virtual bool evict(const QueuedJob& job, const std::string& node, const std::string& message);
    /// Tells the job, and ends it for good.
    virtual void cancel(const QueuedJob& job, const std::string& node, const std::string& message);
    /// Nothing if the job has none, or the plugin is out. The job is left with `comment`.
    virtual std::optional<Warning> warning_of(const QueuedJob& job, std::string comment);
    virtual void send(const Warning& warning, JobId job);
    /// Lets a paused job on this host run, until the gang scheduler's next turn.
    virtual void wake(JobId job, const std::string& node);
    /// Requeues a batch job that has ended by itself. False if it runs, waits, was cancelled or does not allow it.
    virtual bool requeue_if_ended(JobId job);

    /// Of a waiting array, `task` alone gets the rank.
    virtual void set_rank(const Pool& pool, const QueuedJob& job, Rank rank, std::optional<unsigned> task);
    virtual void set_comment(JobId job, std::string comment);
    virtual void set_begin_time(JobId job, Timestamp time);
    virtual void move_to_partition(JobId job, std::string partition);
    virtual void set_time_limit(JobId job, Minutes limit);
    virtual void release(JobId job);
    /// Resumes jobs that the gang scheduler left paused when it was turned off. It does nothing while that is on.
    virtual void resume_after_gang(const std::vector<JobId>& jobs);
};

/// Whether slurmctld has heard of the association from slurmdbd.
bool knows_association(const std::string& user, const std::string& account);

} // namespace burro::slurm
