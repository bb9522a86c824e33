#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace burro::slurm {

/// Sets or clears MinPrioThresh of each QOS, in one transaction. A waiting job below it holds up no other.
void set_priority_thresholds(const std::map<std::string, std::optional<std::uint32_t>>& thresholds);

} // namespace burro::slurm
