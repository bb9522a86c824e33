#pragma once

#include "burro/policy/pool.hpp"

namespace burro {

struct GpuList {
    GpuCounts gpus;
    bool names_a_fraction = false; ///< shard or mps
    Counts others;                 ///< By name, whatever their type.
};

/// Reads a list of generic resources in any of Slurm's spellings: "gpu", "gres:gpu:2",
/// "gres/gpu:a100=2", "gpu:a100:2(IDX:0,3)". Counts of 0 are left out, and so is what jobs do not use up.
GpuList parse_gres(std::string_view text);

/// Reads "matlab:2,ansys@db*1" as "license/matlab" and "license/ansys@db".
Counts parse_licences(std::string_view text);

} // namespace burro
