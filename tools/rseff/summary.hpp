#pragma once

#include "figures.hpp"

#include <deque>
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

struct ReportedRun;

/// It keeps 40 bytes of each run, since a later record may show that the run was not its job's last.
class Summary {
public:
    /// A run without totals is not shown, but counts as an attempt.
    void add(const ReportedRun& run);
    /// After the last add().
    void finish();

    /// `capacity` is the core-seconds that the machine had in the period, if there is one.
    [[nodiscard]] Table table(const Options& options, std::optional<double> capacity) const;

    /// The states' counts, and histograms of CPU efficiency and running time.
    [[nodiscard]] std::string distributions() const;

private:
    struct Attempt {
        JobId id{};
        std::uint32_t job_hash = 0; ///< Tells jobs with one id apart.
        std::uint32_t submit = 0;
        std::uint32_t group = 0;
        std::uint32_t jobs : 23 = 0; ///< 0 if it is not shown.
        std::uint32_t state : 7 = 0;
        std::uint32_t is_last : 1 = 0;
        std::uint32_t is_lost : 1 = 0;
        float core_seconds = 0;
        float time_used = 0;
        float time_allocated = 0;
        float cpu_efficiency = 0; ///< NaN if it is unknown.
        float running_time = 0;   ///< NaN until it has ended.
    };

    std::deque<Attempt> m_attempts;
    std::map<std::string, std::uint32_t> m_groups; ///< Their places in m_sums.
    std::deque<Sums> m_sums;
    Sums m_total;
    std::map<std::string_view, std::size_t> m_states;
    std::vector<float> m_cpu_efficiencies;
    std::vector<float> m_running_times;
};

} // namespace burro::rseff
