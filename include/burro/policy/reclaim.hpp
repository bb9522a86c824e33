#pragma once

#include "burro/policy/queue.hpp"

namespace burro {

/// A victim gets this as its comment, unless it has one.
inline constexpr const char* reclaim_comment = "burro: GPU reclaimed for a member";

struct Reclaim {
    JobId claimant{};
    std::vector<JobId> victims;

    bool operator==(const Reclaim&) const = default;
};

/// The fewest external jobs whose end lets the next member's job start, if GPUs are what it lacks.
/// Among equally few, it prefers jobs that can be requeued, then those that have run for the shortest time.
std::optional<Reclaim> choose_reclaim(const Pool& pool, const Queue& queue,
                                      const std::vector<Reservation>& reservations, Timestamp now);

} // namespace burro
