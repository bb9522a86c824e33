#pragma once

#include "burro/host/file.hpp"

namespace burro::slurm {

/// $SLURM_CONF, or /etc/slurm/slurm.conf.
Path config_path();

/// Loads Slurm's configuration, once. Everything in this folder that talks to a daemon calls it first.
void initialise();

} // namespace burro::slurm
