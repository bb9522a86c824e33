#pragma once

#include <vector>

namespace burro {

/// `burrod node`: measures this node's jobs and stores their summaries. It returns only by throwing.
[[noreturn]] void run_node();

/// `burrod gpu-reader`, the child in which NVML runs: sends readings of these GPUs, or of all, until nobody reads them.
void run_gpu_reader(const std::vector<unsigned>& ordinals);

} // namespace burro
