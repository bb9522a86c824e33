#include "burro/efficiency/memory_peak.hpp"

#include <algorithm>

namespace burro {

void MemoryPeak::add(const MemoryReading& reading) {
    const Bytes reachable_by_faults =
        m_last.used + (reading.faulted - m_last.faulted) + (reading.shared - m_last.shared);
    m_peak = std::max(m_peak, reading.used);
    if (reading.high_water > m_last.high_water) {
        // The record was set since the last reading, by a spike or by a file that came and went.
        // Only a spike comes with page faults.
        const Bytes other = std::max(m_last.cache + m_last.kernel, reading.cache + reading.kernel);
        m_peak = std::max(m_peak, std::min(reading.high_water - other, reachable_by_faults));
    }

    // Either the cache stayed put and the rest fitted beside it, or a spike took its place through page faults.
    const Bytes least_cache = std::min(m_last.cache - (reading.reclaimed - m_last.reclaimed), reading.cache);
    const Bytes most = std::max(reading.high_water - least_cache, reachable_by_faults + reading.kernel);
    m_bound = std::max({m_bound, m_peak, std::min(most, reading.high_water)});
    m_last = reading;
}

std::optional<Bytes> MemoryPeak::bound() const {
    return m_last.high_water > Bytes{} ? std::optional(m_bound) : std::nullopt;
}

} // namespace burro
