#pragma once

#include "burro/host/file.hpp"

// Judges our installed plugins without libslurm, which may be the very thing that has changed.
namespace burro::slurm {

enum class Plugin { job_submit, spank };

/// Why the installed Slurm could not load the plugin; empty if it could. `plugin_dir` is slurm.conf's PluginDir.
std::string why_unloadable(Plugin plugin, std::string_view plugin_dir);

} // namespace burro::slurm
