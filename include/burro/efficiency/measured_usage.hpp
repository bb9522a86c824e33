#pragma once

#include "burro/efficiency/job_record.hpp"

// Joins what a node measured to what Slurm knows of the job.
namespace burro {

/// One run of a job on one node.
struct Measurement {
    /// The better the sooner in this list.
    enum class Stage {
        ended,
        open, ///< The run goes on.
        lost, ///< The last that was heard from the node before it fell silent.
    };
    JobId job{};
    Uid owner{};
    Timestamp began; ///< By the node's clock.
    Usage usage;
    Stage stage = Stage::ended;
};

/// When a job ends within seconds, Slurm 22.05 first stores a record with no owner, partition or place in an array.
inline bool is_stub(const accounting::JobRecord& run) {
    return run.partition.empty();
}

inline bool is_several(std::string_view node_list) {
    return node_list.find_first_of(",[") != std::string_view::npos;
}

inline bool spans_nodes(const accounting::JobRecord& run) {
    return is_several(run.nodes);
}

/// Whether accounting has the run's end, and so is ready for its summary.
bool takes_summary(const accounting::JobRecord& run);
/// A measurement is given up if that takes longer.
inline constexpr std::chrono::days longest_wait{7};

/// Nothing if the run's AdminComment is empty or somebody else's.
std::optional<Usage> our_summary(const accounting::JobRecord& run);

/// Accounting starts a new record when a job loses or gives back a node. This makes one record of each run of a job:
/// its last, with the start and the nodes of its first.
std::vector<accounting::JobRecord> whole_runs(std::vector<accounting::JobRecord> records);

/// How far apart the two began; nothing if the measurement cannot be of this run. Among the runs of a requeued job,
/// the nearest is the right one.
std::optional<Seconds> mismatch(const Measurement& measurement, const accounting::JobRecord& run);

/// Completes one node's usage with Slurm's allocation, and with Slurm's suspended time if the node missed it.
Usage with_allocation(Usage usage, const accounting::JobRecord& job);

/// Figures that no cgroup gave become the breakdown, since Slurm's steps have better sums.
Usage with_breakdown(Usage usage);

/// What to do with a measurement, given its run's record.
struct SummaryPlan {
    enum class Action {
        wait,
        write,
        hand_over,   ///< To `burrod control`, which writes for runs on several nodes.
        done,        ///< The AdminComment has it.
        leave_alone, ///< The AdminComment is somebody else's.
    };
    Action action = Action::wait;
    std::string comment; ///< To write.
};

/// For a run on one node.
SummaryPlan plan_summary(const Measurement& measurement, const accounting::JobRecord& run);

} // namespace burro
