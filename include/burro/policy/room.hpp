#pragma once

#include "burro/policy/queue.hpp"

namespace burro {

using Jobs = std::vector<const QueuedJob*>;

/// The GPUs and memory that are free on a node; a negative amount is lacking.
struct Room {
    /// By model, and under "" all models together.
    std::map<std::string, long, std::less<>> gpus;
    long memory_mib = 0;

    /// An empty node.
    explicit Room(const Machine& machine) { add(machine.gpus, machine.memory, 1); }

    void take(const QueuedJob& job) { add(job.gpus, job.memory, -1); }
    void release(const QueuedJob& job) { add(job.gpus, job.memory, 1); }
    [[nodiscard]] bool has_gpus_for(const QueuedJob& job) const;

private:
    void add(const GpuCounts& counts, Bytes memory, long sign);
};

/// The pool's jobs, sorted into the lines that Slurm keeps. Waiting jobs are the ready ones, first to last.
struct Lines {
    Jobs running; ///< On the pool's node, from any partition.
    Jobs interactive;
    Jobs members;
    Jobs external;
};

Lines line_up(const Pool& pool, const Queue& queue);

/// By pool, the jobs in its partitions or on its node. So many pools need not each go through a large queue.
std::map<std::string, Queue> queues_by_pool(const std::vector<Pool>& pools, Queue queue);

bool is_external(const Pool& pool, const QueuedJob& job);
bool is_member_batch(const Pool& pool, const QueuedJob& job);

} // namespace burro
