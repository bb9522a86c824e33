#include "live_settings.hpp"

#include "burro/host/process.hpp"
#include "burro/slurm/session.hpp"

namespace burro {

slurm_config::Settings live_settings() {
    slurm_config::Settings settings;
    for (const auto& line : split_list(output_of({slurm::program("scontrol"), "show", "config"}), '\n')) {
        const auto equals = line.find('=');
        const auto value = equals == std::string::npos ? "" : trim(std::string_view(line).substr(equals + 1));
        if (!value.empty() && value != "(null)") {
            settings.push_back({std::string(trim(line.substr(0, equals))), std::string(value)});
        }
    }
    return settings;
}

} // namespace burro
