#pragma once

// The environment of a shell that `sinter` opened.
namespace burro::slurm {

/// Holds the job's id inside such a shell.
inline constexpr const char* sinter_variable = "SINTER_JOB";

/// Drops what describes the shell's own step, which would otherwise steer each srun typed in it.
void forget_shell_step();

/// In an sbatch or salloc typed in such a shell, drops what describes the shell's job, so the new job does not
/// inherit its CPUs, memory or GPUs. Elsewhere it does nothing.
void leave_sinter_session();

} // namespace burro::slurm
