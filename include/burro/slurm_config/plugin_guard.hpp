#pragma once

#include "burro/slurm_config/controllers.hpp"

// Takes our programs out of Slurm's configuration while Slurm cannot use them, and puts them back.
// The edits carry the marks of conf_file.hpp, so the next `apply` or `revert` undoes them too.
namespace burro::slurm_config {

/// slurm.conf and its includes, with or without the job_submit plugin and the mail program.
FileTexts guard_controller(const std::filesystem::path& slurm_conf, const FileReader& read, bool usable);

/// This host's own file for the SPANK plugin, with or without it.
FileTexts guard_spank(const std::filesystem::path& spank_config, const FileReader& read, bool usable);

} // namespace burro::slurm_config
