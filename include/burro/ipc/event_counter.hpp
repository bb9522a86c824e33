#pragma once

#include <cstdint>

// Counts of events on this host, for /metrics. They name no job or user, and start again with their daemon.
namespace burro {

enum class EventCounter {
    requeued_for_gpu,
    cancelled_for_gpu,
    refused_submission,
    refused_update,
    yellow_card,
    red_card
};

/// Each counter has one process that counts it, on any thread. It waits for no disk, and a failure only loses the
/// count.
void count_one(EventCounter counter) noexcept;

std::uint64_t count_of(EventCounter counter);

} // namespace burro
