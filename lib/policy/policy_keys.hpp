#pragma once

#include "burro/policy/policy.hpp"

#include <yaml-cpp/yaml.h>

// The keys of burro.yaml, and how the value of each is read.
namespace burro {

/// Keys and keywords ignore letter case, and treat "-" and " " as "_".
std::string normalised(std::string_view word);

/// Throws Error on a bad value.
using Setter = void (*)(Policy&, const YAML::Node&);

/// By key, as in "batch.max_time".
const std::map<std::string, Setter, std::less<>>& setters();

} // namespace burro
