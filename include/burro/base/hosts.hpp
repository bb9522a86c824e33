#pragma once

#include "burro/base/text.hpp"

// Slurm's notation for lists of hosts.
namespace burro {

inline constexpr std::size_t most_hosts = 100'000;

/// "n[08-10],gpu1" as n08, n09, n10, gpu1. Throws Error on a malformed list, and past `most_hosts`.
Strings expand_hosts(std::string_view list);

/// The reverse, in the same order.
std::string compress_hosts(const Strings& hosts);

} // namespace burro
