#pragma once

#include "burro/host/file.hpp"

namespace burro::slurm {

/// As Slurm looks for it: $SLURM_CONF, the path that it was built with, or else the copy on a configless host.
Path config_path();

/// The path of a command such as "scontrol". sudo and systemd reset PATH, and another Slurm may come first in it.
std::string program(std::string_view name);

/// Loads Slurm's configuration, once. Everything in this folder that talks to a daemon calls it first.
void initialise();

} // namespace burro::slurm
