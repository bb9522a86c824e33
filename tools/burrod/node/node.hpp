#pragma once

namespace burro {

/// `burrod node`: measures this node's jobs and stores their summaries. It returns only by throwing.
[[noreturn]] void run_node();

/// `burrod gpu-reader`, the child in which NVML runs: sends its readings until nobody reads them.
void run_gpu_reader();

} // namespace burro
