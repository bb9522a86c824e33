#pragma once

#include <string_view>

namespace burro {

/// The states that squeue and sacct show, in the order of job_state.cpp's names.
enum class JobState {
    pending,
    running,
    suspended,
    completing,
    completed,
    cancelled,
    failed,
    timeout,
    node_fail,
    preempted,
    boot_fail,
    deadline,
    out_of_memory,
    requeued,
    resizing,
    revoked,
    requeue_fed,
    requeue_hold,
    special_exit,
    configuring,
    stopped,
    resv_del_hold,
    signaling,
    stage_out,
    expediting,
    unknown,
};

/// Slurm's word, such as "OUT_OF_MEMORY".
std::string_view name_of(JobState state);
JobState job_state_named(std::string_view name);

} // namespace burro
