#pragma once

#include "burro/base/units.hpp"

#include <algorithm>
#include <optional>

namespace burro::accounting {

/// From `since` up to, but without, `until`.
struct Slice {
    Timestamp since;
    Timestamp until;
};

/// Cuts a period into slices, from its end backwards, that each hold several hundred jobs.
class Slicer {
public:
    /// The first slices are short, so that even a day is read in parallel.
    explicit Slicer(Slice period)
        : m_left(period), m_end(period.until),
          m_length(std::clamp<Seconds>((period.until - period.since) / 8, std::chrono::hours{1}, day)) {}

    [[nodiscard]] bool done() const { return m_left.since >= m_left.until; }

    Slice next() {
        // However quiet it has been, a busy time may lie just before.
        const Seconds length = std::min(m_length, std::max(2 * day, (m_end - m_left.until) / 8));
        const bool takes_rest = m_left.until - m_left.since < length + length / 4;
        const Slice slice{takes_rest ? m_left.since : m_left.until - length, m_left.until};
        m_left.until = slice.since;
        return slice;
    }

    void learn(Slice slice, std::size_t jobs) {
        const Seconds length = slice.until - slice.since;
        m_length = std::clamp(length * wanted_jobs / std::max(static_cast<long>(jobs), 1L), Seconds{1}, 4 * length);
    }

private:
    static constexpr Seconds day = std::chrono::days{1};
    static constexpr long wanted_jobs = 600;

    Slice m_left;
    Timestamp m_end;
    Seconds m_length;
};

} // namespace burro::accounting
