#pragma once

#include <slurm/slurm.h>

#include <memory>

namespace burro::slurm {

/// The configuration that slurmctld runs with. Throws Error.
std::shared_ptr<const slurm_conf_t> live_config();

} // namespace burro::slurm
