#pragma once

#include "burro/policy/pool.hpp"

// The snapshots under /var/lib/burro. Each is missing until it has been published, and throws if damaged.
namespace burro {

std::optional<Pool> published_pool();
std::optional<Roster> published_roster();

/// Throws Error, telling the user what to do, if no policy has been applied.
Pool applied_pool();

} // namespace burro
