#pragma once

#include "search.hpp"
#include "selection.hpp"
#include "summary.hpp"
#include "table.hpp"

#include <deque>
#include <memory>

namespace burro::rseff {

/// What is kept of one run of a job once its record is gone. There may be millions.
struct ReportedRun {
    JobId id{};
    JobId family{};
    std::uint32_t index = 0; ///< In its array or heterogeneous job.
    std::uint32_t tasks = 0; ///< 0 outside an array.
    Timestamp submit;
    Seconds running_time{};
    std::size_t cluster = 0;     ///< A hash of its name.
    std::size_t fingerprint = 0; ///< Tells a requeued job from another that got the same id.
    bool is_shown = false;
    bool is_lost = false; ///< It was cut short, and its work has to be done again.
    bool is_last = true;
    const OutputFile* file = nullptr;
    Block block;
    Cell sort_key;
    std::unique_ptr<JobTotals> totals;
};

using ReportedRuns = std::deque<ReportedRun>;

/// Numbers each job's runs, and drops those that the report does not show.
void number_attempts(ReportedRuns& runs, const Search& search, const Layout& layout);

void drop_small_arrays(ReportedRuns& runs, long min_tasks);

void sort_runs(ReportedRuns& runs, const Options& options, const Layout& layout);

} // namespace burro::rseff
