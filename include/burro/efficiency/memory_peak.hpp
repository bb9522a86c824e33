#pragma once

#include "burro/base/units.hpp"

#include <optional>

namespace burro {

/// One look at a job's memory.
struct MemoryReading {
    Bytes used;       ///< Anonymous and shared memory, in RAM or in swap.
    Bytes cache;      ///< What the kernel can take back: file pages and their metadata.
    Bytes kernel;     ///< Page tables and the like.
    Bytes high_water; ///< The kernel's record of the highest sum of the three. Linux before 5.19 has none.
    Bytes faulted;    ///< All that page faults have brought in so far.
    Bytes reclaimed;  ///< All that the kernel has taken back so far.
    Bytes shared;     ///< The part of `used` that is in /dev/shm and the like. A write there is no page fault.
};

/// A job's peak memory without file cache, which the kernel does not record, from readings in order of time.
class MemoryPeak {
public:
    void add(const MemoryReading& reading);

    /// The highest reading, or a spike between two that the kernel's counters show.
    [[nodiscard]] Bytes peak() const { return m_peak; }

    /// A limit this high would have been enough, whatever happened between two readings.
    [[nodiscard]] std::optional<Bytes> bound() const;

    [[nodiscard]] const MemoryReading& last() const { return m_last; }

private:
    MemoryReading m_last;
    Bytes m_peak;
    Bytes m_bound;
};

} // namespace burro
