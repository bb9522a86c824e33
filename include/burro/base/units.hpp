#pragma once

#include <chrono>
#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

namespace burro {

using Seconds = std::chrono::seconds;
using Minutes = std::chrono::minutes;
using FractionalSeconds = std::chrono::duration<double>;
using Timestamp = std::chrono::sys_seconds;

inline Timestamp now() {
    return std::chrono::floor<Seconds>(std::chrono::system_clock::now());
}

/// An amount of memory or disk.
struct Bytes {
    std::uint64_t count = 0;

    static constexpr Bytes from_mib(std::uint64_t mib) { return {mib << 20U}; }
    /// Whole MiB, rounded down: Slurm's unit.
    [[nodiscard]] constexpr std::uint64_t mib() const { return count >> 20U; }

    friend constexpr bool operator==(Bytes, Bytes) = default;
    friend constexpr std::strong_ordering operator<=>(Bytes, Bytes) = default;
    friend constexpr Bytes operator+(Bytes a, Bytes b) { return {a.count + b.count}; }
    /// Stops at zero.
    friend constexpr Bytes operator-(Bytes a, Bytes b) { return {a.count > b.count ? a.count - b.count : 0}; }
    constexpr Bytes& operator+=(Bytes other) { return *this = *this + other; }
};

/// Reads "90s", "1h 30m", "1.5 days", "HH:MM:SS" or "D-HH[:MM[:SS]]". Throws Error.
/// A bare number and "A:B" are refused, because people and Slurm read them differently. "0" is fine.
Seconds parse_duration(std::string_view text);

/// Reads "512M", "60G", "2 TB" or "1.5GiB", all in powers of 1024, as in Slurm. Throws Error.
Bytes parse_size(std::string_view text);

/// Reads "50%" as 0.5. Throws Error outside 0% to 100%.
double parse_percentage(std::string_view text);

/// "[D-]HH:MM:SS", as Slurm prints and reads it.
std::string slurm_time(Seconds duration);

/// "2 days", "1 hour 30 minutes".
std::string human_duration(Seconds duration);

/// "12000M" or "60G": whole MiB, as --mem takes it.
std::string slurm_size(Bytes size);

} // namespace burro
