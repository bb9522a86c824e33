#pragma once

#include "burro/policy/capacity.hpp"

namespace burro {

/// A victim gets one of these as its comment, unless it has one.
inline constexpr const char* gpu_reclaim_comment = "burro: GPU reclaimed for a member";
inline constexpr const char* memory_reclaim_comment = "burro: memory reclaimed for a member";

/// The longest that a victim has to act on its own --signal.
inline constexpr Seconds longest_warning{60};

/// The fewest of the running external jobs whose end lets a member's job start. Empty if it fits already, or if it
/// lacks more than the policy reclaims. Among equally few, it prefers jobs that can be requeued, then the youngest.
Jobs choose_victims(const Pool& pool, const NodeCapacity& capacity, Jobs external, const Footprint& claimant,
                    unsigned reserved_cpus);

} // namespace burro
