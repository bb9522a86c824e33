#pragma once

#include <cstdint>

// A job's priority is its rung, plus fair share and age, minus nice. The rungs are ten times apart, so
// nothing else moves a job past one of a higher class.
namespace burro::priority {

inline constexpr std::uint32_t low = 100'000;       ///< External jobs, and --qos=long.
inline constexpr std::uint32_t normal = 10'000'000; ///< Members' batch jobs.
inline constexpr std::uint32_t interactive = 1'000'000'000;
/// A batch job with a GPU stands on this multiple of its rung.
inline constexpr std::uint32_t gpu_factor = 10;

inline constexpr std::uint32_t fair_share_weight = 100'000;
inline constexpr std::uint32_t age_weight = 10'000;
inline constexpr int largest_nice = 1'000'000;

/// Above every job's priority. A QOS with this MinPrioThresh never blocks the queue.
inline constexpr std::uint32_t unreachable = 2'000'000'000;

} // namespace burro::priority
