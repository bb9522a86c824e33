#pragma once

#include "burro/policy/headroom.hpp"
#include "burro/policy/schedule.hpp"

#include <functional>

// Why a job waits or is paused, in plain words.
namespace burro {

/// Words that follow "job N": "is waiting for ...". They tell nothing of other jobs.
std::string explain_wait(const QueuedJob& job);

/// The same, but of the job's needs it names only those that are lacking. `pool_state` is null outside the pools.
class WaitExplainer {
public:
    explicit WaitExplainer(const PoolState* pool_state);
    std::string operator()(const QueuedJob& job) const;

private:
    std::optional<NodeCapacity> m_free;
};

struct Explanation {
    std::string summary; ///< Follows "job N".
    Strings details;     ///< Whole sentences.
    Strings advice;      ///< What its owner could change, as whole sentences.
    Jobs in_the_way;
    std::optional<Timestamp> start; ///< Of a waiting job, if every job runs to its limit.
};

using UserNames = std::function<std::string(Uid)>;

/// Whether other jobs or the node have a part in its explanation.
bool depends_on_other_jobs(const QueuedJob& job);

/// For a job in any state. `pool_state` is null outside the pools.
Explanation explain_job(const QueuedJob& job, const PoolState* pool_state, const UserNames& names);

/// "in 3 hours", or "now".
std::string start_in_words(Timestamp start, Timestamp now);

/// Adds when the job starts, if the schedule tells and no job is hidden.
void add_start(const QueuedJob& job, const PoolState& pool_state, const Schedule& schedule, Explanation& explanation);

/// Adds what keeps a ready job of the pool's queue from starting, and when it will. False if nothing does.
bool explain_obstacles(const QueuedJob& job, const PoolState& pool_state, const UserNames& names,
                       Explanation& explanation);

/// "2 CPUs, 1 GPU and 4G of memory".
std::string in_words(const Resources& resources);

/// "-n 2 --mem=4G --gres=gpu:1 -t 08:00:00".
std::string as_options(const Headroom& room, const Pool& pool);

/// "3 hours 20 minutes": the larger the span, the coarser.
std::string roughly(Seconds span);

} // namespace burro
