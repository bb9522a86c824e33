#pragma once

#include "burro/slurm_config/conf_file.hpp"

namespace burro::slurm_config {

struct Controller {
    std::string name; ///< Short, and in lower case.
    std::string address;

    [[nodiscard]] bool is(const std::string& host) const { return name == lower(host) || name == "localhost"; }
};

/// The hosts that slurm.conf names to run slurmctld, the primary first.
std::vector<Controller> controllers_in(const Settings& globals);

bool is_controller(const Settings& globals, const std::string& host);

} // namespace burro::slurm_config
