#pragma once

#include "burro/policy/queue.hpp"
#include "burro/policy/request.hpp"

#include <variant>

// Whether a request may enter the pool, and as what.
namespace burro {

/// The request is for partitions that the pool does not manage.
struct NotOurs {};

/// Names the rule, the limit and a request that would be accepted.
struct Refusal {
    std::string message;
};

struct Admission {
    std::string partition;
    std::string account;
    std::string qos;
    Minutes time_limit{};
    Rank rank{};
    int nice = 0;
    bool reclaimable = false;     ///< It holds what a member may take back.
    std::optional<unsigned> cpus; ///< Where Slurm would not itself count the other threads of its cores.
};

/// The request may go to ordinary partitions.
struct Placement {
    std::string partition;
    std::string hint; ///< Why Slurm will probably refuse it, going by the nodes as they were at the last `apply`.
    std::optional<unsigned> max_nodes; ///< The lowest such limit of those partitions.
};

using Decision = std::variant<NotOurs, Refusal, Admission, Placement>;

/// `user` is empty for someone who is not enrolled, who is then treated as external.
Decision judge_submission(const Pool& pool, std::optional<UserClass> user, const JobRequest& request);

/// The job keeps the class of its account, whatever has become of its owner.
Decision judge_update(const Pool& pool, const JobRequest& current, const JobRequest& change);

/// The most that the job could have asked for.
Seconds longest_time_for(const Pool& pool, const QueuedJob& job, Timestamp now);

/// The words for a request of `needed` where `limit` is the most. `job` is, say, "a batch job".
std::string too_long(std::string_view job, Seconds limit, Minutes needed);

/// Whether any rule looks at what `change` sets.
bool concerns_policy(const JobRequest& change);

/// What to tell someone who has no account.
std::string how_to_enrol(const Policy& policy);

} // namespace burro
