#pragma once

#include "burro/base/ids.hpp"
#include "burro/base/job_state.hpp"
#include "burro/base/units.hpp"
#include "burro/efficiency/usage.hpp"

#include <map>

// What Slurm's accounting holds about one run of a job, as plain values.
namespace burro::accounting {

/// The value of one of sacct's fields.
struct Field {
    std::string text;             ///< As sacct prints it. Empty if there is no value.
    std::optional<double> number; ///< Of a count, a size (bytes), a duration (seconds) or a date (Unix time).
};

struct StepRecord {
    /// False for the batch, extern and interactive steps, which last as long as the job.
    bool from_srun = false;
    Timestamp start;
    Timestamp end;
    unsigned tasks = 0;
    FractionalSeconds user_time{};
    FractionalSeconds system_time{};
    std::optional<FractionalSeconds> polled_cpu_time; ///< From Slurm's sampling, which also sees child processes.
    std::optional<Bytes> largest_task_peak;
    std::optional<Bytes> sum_of_task_peaks;
    std::optional<double> peak_busy_gpus;
    std::optional<Bytes> peak_gpu_memory;
    std::vector<Field> fields; ///< Those that the query named, in its order.
};

struct JobRecord {
    JobId id{};
    std::string display_id; ///< "123", "120_3", "120_[5-9%2]" or "120+1".
    /// The id of its array or heterogeneous job, or else its own.
    JobId family{};
    /// Its index in an array. A record for tasks that have not started stands for them all.
    std::vector<std::uint32_t> array_tasks;
    std::optional<std::uint32_t> component; ///< Of a heterogeneous job.

    std::string cluster;
    std::string name;
    Uid uid{};
    Gid gid{};
    std::string user;
    std::string account;
    std::string partition;
    std::string nodes;
    /// Of those, the ones that it ended without, and how long it ran on each. Only whole_runs tells.
    std::map<std::string, Seconds> nodes_given_back;
    JobState state = JobState::unknown;
    int wait_status = 0;
    std::optional<Uid> canceller; ///< Only slurmdbd tells.
    std::string admin_comment;

    Timestamp submit;
    std::optional<Timestamp> eligible; ///< When it was neither held nor deferred nor dependent any more.
    std::optional<Timestamp> start;
    std::optional<Timestamp> end;
    Seconds running_time{}; ///< Without suspension.
    Seconds suspended_time{};
    std::optional<Seconds> time_limit;

    unsigned requested_cpus = 0;
    unsigned cpus = 0;          ///< Allocated.
    unsigned spare_threads = 0; ///< Of those, the ones that only came with the cores of the requested ones.
    unsigned gpus = 0;
    std::optional<Bytes> memory; ///< Allocated, or else requested.

    std::vector<Field> fields;                    ///< Those that the query named, in its order.
    std::optional<std::vector<StepRecord>> steps; ///< Nothing until they have been read.
    bool has_running_steps = false;               ///< Accounting has no figures for a step until it ends; sstat has.

    [[nodiscard]] bool stands_for_many() const { return display_id.ends_with(']'); }
    /// The run was cut short so that the job could run again, or was a stage of a job that changed its size.
    [[nodiscard]] bool was_interrupted() const {
        return state == JobState::requeued || state == JobState::preempted || state == JobState::node_fail ||
               state == JobState::resizing;
    }
    [[nodiscard]] bool is_pending() const { return state == JobState::pending; }
    [[nodiscard]] bool is_live() const { return state == JobState::running || state == JobState::suspended; }
};

} // namespace burro::accounting
