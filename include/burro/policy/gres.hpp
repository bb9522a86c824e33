#pragma once

#include "burro/policy/pool.hpp"

namespace burro {

struct GpuList {
    GpuCounts gpus;
    bool names_a_fraction = false; ///< shard or mps
};

/// Reads the GPUs from a list of generic resources in any of Slurm's spellings: "gpu", "gres:gpu:2",
/// "gres/gpu:a100=2", "gpu:a100:2(IDX:0,3)". Other resources are left out, and so are counts of 0.
GpuList parse_gres(std::string_view text);

} // namespace burro
