#include "burro/slurm_config/controllers.hpp"

#include <algorithm>

namespace burro::slurm_config {

std::vector<Controller> controllers_in(const Settings& globals) {
    std::vector<Controller> controllers;
    for (const char* key : {"SlurmctldHost", "ControlMachine", "BackupController"}) {
        for (const auto& setting : globals) {
            for (const auto& entry : split_list(setting.is(key) ? setting.value : "")) { // "name" or "name(address)"
                const auto open = entry.find('(');
                controllers.push_back(
                    {lower(entry.substr(0, entry.find_first_of("(."))),
                     open == std::string::npos ? entry : entry.substr(open + 1, entry.size() - open - 2)});
            }
        }
    }
    if (const auto address = value_of(globals, "ControlAddr"); !address.empty() && !controllers.empty()) {
        controllers.front().address = address;
    }
    return controllers;
}

bool is_controller(const Settings& globals, const std::string& host) {
    return std::ranges::any_of(controllers_in(globals), [&](const Controller& each) { return each.is(host); });
}

} // namespace burro::slurm_config
