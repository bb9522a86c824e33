#pragma once

#include "figures.hpp"

#include <map>

namespace burro::rseff {

/// What runs add up to. Each share is weighted by the size and the length of its runs.
struct Sums {
    std::size_t jobs = 0;
    double core_seconds = 0;
    double gpu_seconds = 0;
    double lost_core_seconds = 0;
    double wasted_core_seconds = 0;
    Share time;
    Share cpu;
    Share memory;
    Share gpu;

    Sums& operator+=(const Sums& other);
};

/// One run's part in a summary.
struct JobTotals {
    std::string group;
    JobState state{};
    Sums sums;
    std::optional<Seconds> final_running_time;
};

/// Where the query has a period, only the run's time within it counts.
JobTotals totals_of(const accounting::JobRecord& job, const Figures& figures, const accounting::JobQuery& query,
                    std::string_view group_by);

class Summary {
public:
    void add(const JobTotals& run, bool is_last, bool is_lost);

    /// `capacity` is the core-seconds that the machine had in the period, if there is one.
    [[nodiscard]] Table table(const Options& options, std::optional<double> capacity) const;

    /// The states' counts, and histograms of CPU efficiency and running time.
    [[nodiscard]] std::string distributions() const;

private:
    std::map<std::string, Sums> m_groups;
    Sums m_total;
    std::map<std::string_view, std::size_t> m_states;
    std::vector<double> m_cpu_efficiencies;
    std::vector<double> m_running_times;
};

} // namespace burro::rseff
