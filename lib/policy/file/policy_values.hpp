#pragma once

#include "burro/base/error.hpp"
#include "burro/base/text.hpp"
#include "burro/base/units.hpp"

namespace YAML {
class Node;
}

// The kinds of value in burro.yaml. Each reader throws Error on a bad one.
namespace burro {

/// Keys and keywords ignore letter case, and treat "-" and " " as "_".
std::string normalised(std::string_view word);

template <typename Value>
Value one_of(std::string_view word, const std::vector<std::pair<std::string, Value>>& choices) {
    Strings names;
    for (const auto& [name, value] : choices) {
        if (normalised(name) == normalised(word)) {
            return value;
        }
        names.push_back(name);
    }
    throw Error("'{}' is not one of {}; did you mean '{}'?", printable(word), join(names, ", "),
                nearest_spelling(word, names));
}

std::string text_of(const YAML::Node& node);
/// Text of letters, digits and `others`, which is therefore safe in Slurm's files and commands.
std::string name_from(std::string name, std::string_view others);
/// A YAML list, or one line with commas.
Strings list_of(const YAML::Node& node);
/// Node names in Slurm's notation, as in "n[1-4],gpu1".
std::string hosts_of(const YAML::Node& node);
bool boolean_of(const YAML::Node& node);
unsigned number_of(const YAML::Node& node, unsigned least, unsigned most);
Seconds duration_of(const YAML::Node& node, Seconds least, Seconds most);
/// Rounded up to whole minutes, as Slurm does.
Seconds time_limit_of(const YAML::Node& node);
Bytes memory_of(const YAML::Node& node);

} // namespace burro
