#pragma once

#include "burro/policy/pool.hpp"

// The versioned JSON in which the checked policy and the roster reach the plugins and commands.
// Decoding throws on damage and on a later format. A key that an earlier release lacked gets its default.
namespace burro {

std::string encode_snapshot(const Pool& pool);
std::string encode_snapshot(const Roster& roster);
Pool decode_pool(std::string_view text);
Roster decode_roster(std::string_view text);

} // namespace burro
