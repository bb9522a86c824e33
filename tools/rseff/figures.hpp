#pragma once

#include "burro/efficiency/efficiency.hpp"
#include "burro/efficiency/job_record.hpp"
#include "columns.hpp"

namespace burro::rseff {

/// A run's efficiencies, each from the best source that has it.
struct Figures {
    Figures() = default;
    /// From a summary or from live measurement.
    explicit Figures(Usage usage);

    /// Whether Slurm's steps might supply something that the layout needs and is still unknown.
    [[nodiscard]] bool has_gaps(const accounting::JobRecord& job, const Layout& layout) const;
    void fill_gaps_from_steps(const accounting::JobRecord& job);

    std::optional<Usage> measured;
    Efficiency shares;
    std::optional<Bytes> memory;
    std::optional<Bytes> gpu_memory;
    /// Slurm's high-water mark, where there is no mean.
    std::optional<double> gpu_peak;
    bool from_steps = false;
};

/// What was allocated and not used, if that is known.
std::optional<double> unused(Share share);

} // namespace burro::rseff
