#pragma once

// The environment of a shell that `sinter` opened.
namespace burro::slurm {

/// Holds the job's id inside such a shell.
inline constexpr const char* sinter_variable = "SINTER_JOB";

/// Drops what describes the shell's own step, which would otherwise steer each srun typed in it.
void forget_shell_step();

/// Drops what describes the job that this process is in, so that a new job does not inherit its CPUs, memory or GPUs.
void forget_job();

/// In a step that joins a running job: takes Slurm's variables from that job's script or shell on this node.
void take_environment_of_job();

/// Calls forget_job() in such a shell, and elsewhere does nothing.
void leave_sinter_session();

} // namespace burro::slurm
