#pragma once

#include "burro/slurm_config/conf_file.hpp"

namespace burro {

/// What `scontrol show config` prints, without the keys that are unset. Throws Error.
slurm_config::Settings live_settings();

} // namespace burro
