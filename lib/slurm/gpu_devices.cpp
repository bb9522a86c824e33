#include "burro/slurm/gpu_devices.hpp"
#include "burro/base/hosts.hpp"

#include "burro/base/text.hpp"
#include "burro/slurm/session.hpp"

#include <unistd.h>

#include <algorithm>
#include <sstream>

namespace burro::slurm {
namespace {

/// Empty where Slurm finds the cards itself, and so has them all.
Strings configured_devices() {
    Strings devices;
    const auto text = read_file(config_path().replace_filename("gres.conf")).value_or("");
    for (const auto line : split(text, '\n')) {
        std::istringstream words{std::string(line.substr(0, line.find('#')))};
        for (std::string word; words >> word;) {
            if (lower(word).starts_with("file=/dev/nvidia")) {
                std::ranges::move(expand_hosts(word.substr(word.find('=') + 1)), std::back_inserter(devices));
            }
        }
    }
    return devices;
}

} // namespace

std::vector<unsigned> usable_gpus() {
    constexpr unsigned most_measured_gpus = 32;
    const auto device = [](unsigned minor) { return "/dev/nvidia" + std::to_string(minor); };
    std::vector<unsigned> minors;
    for (unsigned minor = 0; minor < most_measured_gpus; ++minor) {
        // access() asks the cgroup without waking the card.
        if (::access(device(minor).c_str(), R_OK | W_OK) == 0) {
            minors.push_back(minor);
        }
    }
    // Slurm hides only its own cards, so one that drives the display is open to every job.
    if (const auto configured = minors.empty() ? Strings{} : configured_devices(); !configured.empty()) {
        std::erase_if(minors, [&](unsigned minor) { return !contains(configured, device(minor)); });
    }
    return minors;
}

} // namespace burro::slurm
