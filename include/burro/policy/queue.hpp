#pragma once

#include "burro/base/job_state.hpp"
#include "burro/policy/pool.hpp"

#include <vector>

namespace burro {

/// Under time slicing, `burrod control` keeps a job waiting with a begin time this far ahead.
inline constexpr Seconds deferral{10};

/// A job that slurmctld has not finished with. A waiting array is one job, the size of a task.
struct QueuedJob {

    /// Slurm's reason for a pending job.
    enum class Wait {
        resources, ///< Slurm tried to start it and found the node too full.
        untried,
        turn,
        cpu_cap,
        memory_cap,
        // With any of the rest, free resources would not start it.
        held,
        dependency,
        begin_time,
        node, ///< Down, draining or reserved.
        array_limit,
        owner_limit, ///< One that an OwnerLimit can describe.
        owner_gpu_limit,
        other,
    };

    JobId id{};
    std::string label; ///< As users write it: 12, or 12_3.
    Uid owner{};
    long session = 0; ///< Of the process that submitted it.
    std::string name;
    std::string account;
    std::string qos;
    std::string partition; ///< A list while it waits for one of several.
    std::string reservation;
    std::string comment;
    std::string nodes;  ///< Where it runs.
    std::string reason; ///< Slurm's own word for why it waits.
    std::string dependency;
    unsigned restarts = 0;
    JobState state = JobState::pending;
    Wait wait = Wait::other;
    JobPriority priority;
    bool held_by_owner = false;
    bool is_script = false;
    bool requeueable = false;

    struct Array {
        JobId id{};                ///< 0 if the job is in none.
        unsigned most_running = 0; ///< Its %, or 0.
        unsigned waiting = 0;      ///< How many tasks this record stands for; 0 if it is one task's own.
        unsigned next_task = 0;    ///< The first of those.
        std::string tasks;         ///< All of those, as in "4-999%3".
    } array;

    // What it holds or, in a pool, what it will hold once it starts.
    unsigned cpus = 0;
    Bytes memory;
    GpuCounts gpus;
    Counts others;
    unsigned spare_threads = 0;  ///< CPUs that it holds only because they share a core with those that it asked for.
    std::vector<unsigned> cores; ///< Slurm's ids of the cores that it holds, if it runs on one node.
    std::vector<unsigned> gpu_indexes; ///< Likewise for GPUs.
    Strings pool_nodes;                ///< If it runs on several nodes, those that are a pool's.

    Timestamp submitted;
    Timestamp eligible;
    Timestamp started;
    Timestamp ends;
    Seconds time_limit{};

    [[nodiscard]] std::string_view first_partition() const {
        return std::string_view(partition).substr(0, partition.find(','));
    }
    [[nodiscard]] bool is_waiting_array() const { return array.waiting > 0; }
    [[nodiscard]] bool runs_on(const std::string& node) const {
        return holds_resources() && (nodes == node || contains(pool_nodes, node));
    }
    [[nodiscard]] bool is_ready() const { return state == JobState::pending && wait < Wait::held; }
    /// Whether Slurm may try no later job while this one waits. Under assoc_limit_stop, a job at a limit counts.
    [[nodiscard]] bool stops_slurm() const { return is_ready() || wait >= Wait::owner_limit; }
    [[nodiscard]] bool is_at_owner_limit() const { return wait == Wait::owner_limit || wait == Wait::owner_gpu_limit; }
    [[nodiscard]] bool holds_resources() const { return state == JobState::running || state == JobState::suspended; }
};

using Queue = std::vector<QueuedJob>;

/// A stretch of time in which some of the node's CPUs are kept for others.
struct Reservation {
    std::string name;
    Timestamp start;
    Timestamp end;
    unsigned cpus = 0;

    /// Whether the job, if it started now, could run into it.
    [[nodiscard]] bool meets(const QueuedJob& job, Timestamp now) const {
        return name != job.reservation && end > now && start < now + job.time_limit;
    }
};

} // namespace burro
