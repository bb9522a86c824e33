#pragma once

#include <vector>

namespace burro::slurm {

/// The N of each /dev/nvidiaN that this process may open and that Slurm hands out. Inside a job whose devices are
/// constrained, these are the job's GPUs, however Slurm, CUDA or NVML number them.
std::vector<unsigned> usable_gpus();

} // namespace burro::slurm
