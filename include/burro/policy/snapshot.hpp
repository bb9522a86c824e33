#pragma once

#include "burro/policy/cluster.hpp"

// The versioned JSON in which the checked policy and the roster reach the plugins and commands.
// Decoding throws on damage and on a later format. A key that an earlier release lacked gets its default.
namespace burro {

std::string encode_snapshot(const Cluster& cluster);
std::string encode_snapshot(const Rosters& rosters);
Cluster decode_cluster(std::string_view text);
Rosters decode_rosters(std::string_view text);

} // namespace burro
