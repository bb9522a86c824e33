#pragma once

#include "burro/efficiency/efficiency.hpp"
#include "burro/efficiency/job_record.hpp"
#include "columns.hpp"

namespace burro::rseff {

/// A run's usage, as the columns show it.
struct Figures {
    Figures(Usage whole, const accounting::JobRecord& job);

    Usage usage;
    Efficiency shares;
    std::optional<Bytes> memory;
    std::optional<Bytes> gpu_memory;
    /// Slurm's high-water mark, where there is no mean.
    std::optional<double> gpu_peak;
};

/// What was allocated and not used, if that is known.
std::optional<double> unused(Share share);

} // namespace burro::rseff
