#pragma once

#include "burro/efficiency/job_record.hpp"

// Joins what a node measured to what Slurm knows of the job.
namespace burro {

/// One run of a job on one node.
struct Measurement {
    JobId job{};
    Uid owner{};
    Timestamp began; ///< By the node's clock.
    Usage usage;
};

/// When a job ends within seconds, Slurm 22.05 first stores a record with no owner, partition or place in an array.
inline bool is_stub(const accounting::JobRecord& run) {
    return run.partition.empty();
}

/// How far apart the two began; nothing if the measurement cannot be of this run. Among the runs of a requeued job,
/// the nearest is the right one.
std::optional<Seconds> mismatch(const Measurement& measurement, const accounting::JobRecord& run);

/// Completes one node's usage with Slurm's allocation, and with Slurm's suspended time if the node missed it.
Usage with_allocation(Usage usage, const accounting::JobRecord& job);

/// What to do with a measurement, given its run's record.
struct SummaryPlan {
    enum class Action {
        wait,
        write,
        done,        ///< The AdminComment has it.
        leave_alone, ///< The AdminComment is somebody else's.
    };
    Action action = Action::wait;
    std::string comment; ///< To write: this node's figures, joined to those that other nodes have written.
};

SummaryPlan plan_summary(const Measurement& measurement, const accounting::JobRecord& run);

} // namespace burro
