#pragma once

#include "burro/slurm_config/conf_file.hpp"

/// Reads these texts in place of the disk.
inline burro::slurm_config::FileReader reader(const burro::slurm_config::FileTexts& texts) {
    return [texts](const auto& path) { return texts.contains(path) ? std::optional(texts.at(path)) : std::nullopt; };
}
