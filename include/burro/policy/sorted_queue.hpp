#pragma once

#include "burro/policy/queue.hpp"

// Which jobs are a pool's, and in what order they wait.
namespace burro {

using Jobs = std::vector<const QueuedJob*>;

Jobs jobs_of(const Queue& queue);

/// Jobs of one kind compete for the same CPUs.
enum class JobKind { member_batch, external_batch, interactive };

/// Nothing for a job in a partition that is not the pool's.
std::optional<JobKind> kind_of(const Pool& pool, const QueuedJob& job);
bool is_external(const Pool& pool, const QueuedJob& job);

/// The rank of a job of this kind. `is_long` stands for --qos=long where that lowers it.
Rank rank_for(JobKind kind, bool is_long, bool has_gpu);
/// The rank that the job has when none is lent to it. It must be in one of the pool's partitions.
Rank own_rank(const Pool& pool, const QueuedJob& job);

struct SortedQueue {
    Jobs running; ///< On the pool's node, from any partition.
    /// All that are pending and not held, first to last by their own ranks. Interactive ones are among the members'.
    Jobs members;
    Jobs external;
};

SortedQueue sort_queue(const Pool& pool, const Queue& queue);

/// By pool, the jobs in its partitions or on its node. So many pools need not each go through a large queue.
std::map<std::string, Queue> queues_by_pool(const std::vector<Pool>& pools, Queue queue);

/// The order in which to show waiting jobs: those that could start come first, as Slurm tries them.
bool goes_first(const QueuedJob* a, const QueuedJob* b);

} // namespace burro
