#include "runs.hpp"

#include <fmt/core.h>

#include <algorithm>

#include <ranges>

namespace burro::rseff {
namespace {

/// Sorts stably by a key that is worked out once a run; the runs themselves move only once.
template <typename KeyOf, typename Before = std::less<>>
void sort_by(ReportedRuns& runs, KeyOf key_of, Before before = {}) {
    std::vector<std::pair<decltype(key_of(runs.front())), ReportedRun*>> keys;
    keys.reserve(runs.size());
    for (auto& run : runs) {
        keys.emplace_back(key_of(run), &run);
    }
    std::ranges::stable_sort(keys, [&](const auto& a, const auto& b) { return before(a.first, b.first); });
    ReportedRuns sorted;
    for (auto& [key, run] : keys) {
        sorted.push_back(std::move(*run));
    }
    runs = std::move(sorted);
}

bool same_id(const ReportedRun& a, const ReportedRun& b) {
    return a.id == b.id && a.cluster == b.cluster;
}

bool same_job(const ReportedRun& a, const ReportedRun& b) {
    return same_id(a, b) && a.fingerprint == b.fingerprint;
}

void set_attempt(ReportedRun& run, const Layout& layout, std::size_t attempt, Seconds lost) {
    const auto set = [&](const Column& column, Cell& cell) {
        if (column.content == Content::attempt) {
            cell = Cell::of_count(attempt);
        } else if (column.content == Content::lost_time) {
            cell = Cell::of_duration(static_cast<double>(lost.count()));
        }
    };
    for (std::size_t column = 0; column < layout.columns.size() && !run.block.empty(); ++column) {
        set(layout.columns[column], run.block[column]);
    }
    if (layout.sort_key) {
        set(*layout.sort_key, run.sort_key);
    }
}

} // namespace

void number_attempts(ReportedRuns& runs, const Search& search, const Layout& layout) {
    sort_by(runs,
            [](const ReportedRun& run) { return std::tuple(run.cluster, run.id, run.submit, run.file == nullptr); });
    // Both readings of file names may have led to one run.
    const auto repeats = std::ranges::unique(
        runs, [](const ReportedRun& a, const ReportedRun& b) { return same_id(a, b) && a.submit == b.submit; });
    runs.erase(repeats.begin(), repeats.end());

    for (auto first = runs.begin(); first != runs.end();) {
        const auto end =
            std::find_if_not(first, runs.end(), [&](const ReportedRun& run) { return same_job(run, *first); });
        const ReportedRun& last = *std::prev(end);
        const bool id_was_reused = end != runs.end() && same_id(last, *end);
        const bool is_wanted = !id_was_reused || search.takes_all || search.duplicates;
        // A list of ids, or of the jobs that did not complete, must not hold a job for the sake of an earlier run.
        const bool shows_earlier = search.states || (last.is_shown && layout.columns.size() != 1);
        Seconds lost{};
        for (std::size_t attempt = 1; auto& run : std::ranges::subrange(first, end)) {
            run.is_last = &run == &last;
            run.is_lost = run.is_lost && !run.is_last;
            lost += run.is_lost ? run.running_time : Seconds{};
            run.is_shown = run.is_shown && is_wanted && (run.is_last || shows_earlier);
            set_attempt(run, layout, attempt++, lost);
        }
        first = end;
    }
    std::erase_if(runs, [](const ReportedRun& run) { return !run.is_shown; });
}

void drop_small_arrays(ReportedRuns& runs, long min_tasks) {
    std::map<std::pair<std::size_t, JobId>, long> tasks;
    for (const auto& run : runs) {
        if (run.tasks > 0) {
            tasks[{run.cluster, run.family}] += run.is_last ? run.tasks : 0;
        }
    }
    std::erase_if(
        runs, [&](const ReportedRun& run) { return run.tasks > 0 && tasks[{run.cluster, run.family}] < min_tasks; });
}

void sort_runs(ReportedRuns& runs, const Options& options, const Layout& layout) {
    sort_by(runs, [](const ReportedRun& run) { return std::tuple(run.family, run.index, run.submit); });
    if (layout.sort_key) {
        const auto direction = options.reverse ? Direction::descending : Direction::ascending;
        sort_by(
            runs, [](const ReportedRun& run) { return &run.sort_key; },
            [&](const Cell* a, const Cell* b) { return goes_before(*a, *b, direction); });
        return;
    }
    const auto modified = [](const ReportedRun& run) {
        return run.file != nullptr ? run.file->modified() : std::nullopt;
    };
    if (equals_ignoring_case(options.sorting, "mtime")) {
        std::ranges::reverse(runs);
        sort_by(runs, modified, std::greater{});
    } else if (equals_ignoring_case(options.sorting, "filename")) {
        sort_by(runs, [&](const ReportedRun& run) {
            const auto name = run.file != nullptr ? run.file->name
                              : run.tasks > 0     ? fmt::format("{}_{}", raw(run.family), run.index)
                                                  : std::to_string(raw(run.id));
            return std::tuple(!modified(run), name.size(), name);
        });
    }
    if (options.reverse) {
        std::ranges::reverse(runs);
    }
}

} // namespace burro::rseff
