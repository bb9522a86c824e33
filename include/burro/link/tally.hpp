#pragma once

#include <cstdint>

// Counts of events on this host, for /metrics. They name no job or user, and start again with their daemon.
namespace burro {

enum class Tally { requeued_for_gpu, cancelled_for_gpu, refused_submission, refused_update, yellow_card, red_card };

/// Each tally has one process that counts it, on any thread. It waits for no disk, and a failure only loses the count.
void count_one(Tally tally) noexcept;

std::uint64_t count_of(Tally tally);

} // namespace burro
