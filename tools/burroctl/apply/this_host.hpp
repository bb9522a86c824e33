#pragma once

#include "burro/setup/node.hpp"

namespace burro {

/// Looks at this host and at its Slurm installation.
setup::Host inspect_host();

/// Reads from disk, for setup's pure functions.
std::optional<std::string> read_from_disk(const std::filesystem::path& path);

/// slurm.conf's path. Throws Error if there is no such file.
std::filesystem::path required_slurm_conf();

} // namespace burro
