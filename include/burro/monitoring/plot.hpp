#pragma once

#include "burro/monitoring/readings.hpp"

#include <deque>

namespace burro {

/// One figure over the last hours, in at most 120 equal steps. They grow from 3 s to 192 s; then old ones go.
class Plot {
public:
    /// The figure had this value from `from` to `until`. Calls come in order of time; what they leave out is a gap.
    void add(WallTime from, WallTime until, double value);

    [[nodiscard]] WallTime start() const { return m_start; }
    [[nodiscard]] Seconds step() const { return m_step; }
    /// Each step's mean.
    [[nodiscard]] std::vector<std::optional<double>> means() const;

private:
    struct Bucket {
        float area = 0;
        float seconds = 0;
    };

    void make_room_until(WallTime until);

    WallTime m_start;
    Seconds m_step{3};
    std::deque<Bucket> m_steps;
};

} // namespace burro
