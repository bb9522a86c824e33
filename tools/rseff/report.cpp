#include "report.hpp"

#include "burro/base/error.hpp"
#include "collect.hpp"
#include "render.hpp"
#include "terminal.hpp"

#include <csignal>

namespace burro::rseff {
namespace {

struct Output {
    std::string text;
    std::size_t rows = 0;
};

/// The core-seconds that the machine had in the report's period.
std::optional<double> capacity(const Search& search) {
    if (!search.takes_all) {
        return std::nullopt;
    }
    const auto& query = search.query;
    const FractionalSeconds period = std::min(query.until.value_or(now()), now()) - *query.since;
    return period.count() * accounting::count_cpus(query);
}

Output summary_output(Summary& summary, const ReportedRuns& runs, const Options& options, const Search& search) {
    for (const auto& run : runs) {
        summary.add(run);
    }
    summary.finish();
    const auto table = summary.table(options, capacity(search));
    return {render(table, options) + (options.style == Style::table ? summary.distributions() : ""),
            table.blocks.size()};
}

Output jobs_output(ReportedRuns runs, const Options& options, const Layout& layout) {
    sort_runs(runs, options, layout);
    Table table;
    for (const auto& column : layout.columns) {
        table.headings.push_back(column.heading);
    }
    for (; !runs.empty(); runs.pop_front()) {
        table.blocks.push_back(std::move(runs.front().block));
    }
    return {render(table, options), table.blocks.size()};
}

} // namespace

void report(const Options& options) {
    const auto search = make_search(options);
    const auto selection = search.takes_all ? nullptr : std::make_unique<Selection>(options);
    const auto layout = make_layout(options, selection && selection->has_files());

    // A write to a slurmdbd that has gone is an error to report; one to a closed pipe just ends the command.
    std::signal(SIGPIPE, SIG_IGN);
    auto [runs, summary, needs, warnings, explanations] = collect(options, search, layout, selection.get());
    number_attempts(runs, search, layout);
    drop_small_arrays(runs, options.array_min_size);
    const auto output = options.advice    ? Output{advice_text(needs, options)}
                        : options.summary ? summary_output(summary, runs, options, search)
                                          : jobs_output(std::move(runs), options, layout);

    if (options.style == Style::table && layout.columns.size() != 1) {
        warnings.insert(warnings.end(), explanations.begin(), explanations.end());
    }
    const auto missing = selection && !search.is_filtered ? selection->unmatched() : Strings{};
    const auto no_such_job = fmt::format("no such job in Slurm's accounting: {}", some_of(missing));
    const bool found_none = !missing.empty() && selection->matched_none();
    if (!missing.empty() && !found_none) {
        warnings.push_back(no_such_job);
    }
    std::signal(SIGPIPE, SIG_DFL);
    // Before the text, since a pager takes over the process.
    for (const auto& warning : warnings) {
        warn(warning);
    }
    show(output.text, output.rows, options);
    if (found_none) {
        throw NoSuchJob("{}", no_such_job);
    }
}

} // namespace burro::rseff
