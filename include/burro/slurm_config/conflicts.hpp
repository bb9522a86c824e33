#pragma once

#include "burro/slurm_config/conf_file.hpp"

namespace burro::slurm_config {

/// In plain words, each of the site's own settings that gives way between `before` and `after`, and each that
/// our partitions would take over from the site's defaults. `site` is the configuration with nothing of ours.
Strings conflicts(const ConfFile& site, const ConfFile& before, const ConfFile& after);

} // namespace burro::slurm_config
