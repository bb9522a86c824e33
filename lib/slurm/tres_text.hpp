#pragma once

#include "burro/base/text.hpp"

namespace burro::slurm {

/// From a list such as "cpu=2,mem=4G,gres/gpu=1". Empty if the name is not in it.
inline std::string_view tres_value(std::string_view list, std::string_view name) {
    for (const auto item : split(list, ',')) {
        if (item.starts_with(name) && item.substr(name.size()).starts_with('=')) {
            return item.substr(name.size() + 1);
        }
    }
    return {};
}

} // namespace burro::slurm
