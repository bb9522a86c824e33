#include "burro/monitoring/plot.hpp"

#include <algorithm>

namespace burro {
namespace {

constexpr long most_steps = 120;
constexpr Seconds longest_step{192};

} // namespace

void Plot::make_room_until(WallTime until) {
    while (until > m_start + m_step * most_steps && m_step < longest_step) {
        std::deque<Bucket> merged((m_steps.size() + 1) / 2);
        for (std::size_t index = 0; index < m_steps.size(); ++index) {
            merged[index / 2].area += m_steps[index].area;
            merged[index / 2].seconds += m_steps[index].seconds;
        }
        m_steps = std::move(merged);
        m_step *= 2;
    }
    const long needed = (until - m_start - WallTime::duration{1}) / m_step + 1;
    const long dropped = std::max(needed - most_steps, 0L);
    m_steps.erase(m_steps.begin(), m_steps.begin() + std::min<long>(dropped, std::ssize(m_steps)));
    m_start += m_step * dropped;
    m_steps.resize(std::max(m_steps.size(), static_cast<std::size_t>(needed - dropped)));
}

void Plot::add(WallTime from, WallTime until, double value) {
    m_start = m_steps.empty() ? from : m_start;
    // The clock may have been set back.
    if (until <= std::max(from, m_start)) {
        return;
    }
    make_room_until(until);
    for (from = std::max(from, m_start); from < until;) {
        const long index = (from - m_start) / m_step;
        const WallTime end = std::min(until, m_start + m_step * (index + 1));
        const double seconds = FractionalSeconds(end - from).count();
        Bucket& step = m_steps[static_cast<std::size_t>(index)];
        step.area += static_cast<float>(value * seconds);
        step.seconds += static_cast<float>(seconds);
        from = end;
    }
}

std::vector<std::optional<double>> Plot::means() const {
    std::vector<std::optional<double>> means(m_steps.size());
    std::ranges::transform(m_steps, means.begin(), [](Bucket step) {
        return step.seconds > 0 ? std::optional<double>(step.area / step.seconds) : std::nullopt;
    });
    return means;
}

} // namespace burro
