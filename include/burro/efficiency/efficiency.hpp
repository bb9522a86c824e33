#pragma once

#include "burro/efficiency/usage.hpp"

namespace burro {

/// How much of an allocation was used. Shares add up weighted by size; an unknown one adds nothing.
struct Share {
    double used = 0;
    double allocated = 0;

    /// 1 is all of it. Nothing if it is unknown.
    [[nodiscard]] std::optional<double> fraction() const {
        return allocated > 0 ? std::optional(used / allocated) : std::nullopt;
    }
    Share& operator+=(Share other) {
        used += other.used;
        allocated += other.allocated;
        return *this;
    }
};

/// Running time over the limit, in seconds.
Share time_efficiency(FractionalSeconds running_time, std::optional<Seconds> limit);

/// A job's, a node's or a GPU's efficiencies.
struct Efficiency {
    Share cpu; ///< CPU-seconds, user and system together.
    Share user_cpu;
    Share system_cpu;
    Share memory;     ///< Bytes.
    Share gpu;        ///< Busy GPUs.
    Share gpu_memory; ///< Bytes.

    Efficiency& operator+=(const Efficiency& other);

    /// For a job that got `spare_threads` of its `cpus` without asking. They count only as far as it used them.
    [[nodiscard]] Efficiency without_spare(unsigned spare_threads, unsigned cpus) const;
};

Efficiency efficiency(const GpuUsage& gpu);
Efficiency efficiency(const NodeUsage& node, std::optional<FractionalSeconds> running_time);
Efficiency efficiency(const Usage& usage);

} // namespace burro
