#pragma once

#include "burro/slurm_config/node.hpp"

namespace burro {

/// Looks at this host and at its Slurm installation.
slurm_config::Host inspect_host();

/// Reads from disk, for setup's pure functions.
std::optional<std::string> read_from_disk(const std::filesystem::path& path);

/// slurm.conf's path. Throws Error if there is no such file.
std::filesystem::path required_slurm_conf();

} // namespace burro
