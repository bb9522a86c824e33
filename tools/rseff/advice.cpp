#include "advice.hpp"

#include "render.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace burro::rseff {
namespace {

struct Entry {
    const std::string* user;
    const std::string* name;
    std::size_t runs;
    Needs::Request request;
};

Strings options_of(const Needs::Request& request) {
    Strings options;
    if (request.cpus) {
        options = {"--ntasks=1", fmt::format("--cpus-per-task={}", *request.cpus)};
    }
    if (request.memory) {
        options.push_back("--mem=" + slurm_size(*request.memory));
    }
    if (request.time) {
        options.push_back("--time=" + slurm_time(*request.time));
    }
    return options;
}

std::string paragraph_of(const Entry& entry) {
    const Needs::Request& request = entry.request;
    std::string text =
        fmt::format("# {} of {}, {}\n", printable(*entry.name), printable(*entry.user), pluralise(entry.runs, "run"));
    for (const auto& option : options_of(request)) {
        text += fmt::format("#SBATCH {}\n", option);
    }
    Strings savings;
    for (const auto& [hours, what] : {std::pair(request.saved_cpu_hours, "CPU-hours"),
                                      {request.saved_gib_hours, "GB-hours of memory"},
                                      {request.saved_limit_hours, "hours of time limit"}}) {
        if (hours >= 0.05) {
            savings.push_back(fmt::format("{:.{}f} {}", hours, hours < 10 ? 1 : 0, what));
        }
    }
    return text + (savings.empty() ? "" : fmt::format("# This would have saved {}.\n", join(savings, ", ")));
}

Table table_of(const std::vector<Entry>& entries) {
    Table table{
        {{"User"}, {"JobName"}, {"Runs"}, {"Options"}, {"SavedCPUHours"}, {"SavedGBHours"}, {"SavedLimitHours"}}};
    for (const auto& [user, name, runs, request] : entries) {
        table.blocks.push_back(
            {Cell::of_text(*user), Cell::of_text(*name), Cell::of_count(runs),
             Cell::of_text(join(options_of(request), " ")), Cell::of_hours(request.saved_cpu_hours * 3600),
             Cell::of_hours(request.saved_gib_hours * 3600), Cell::of_hours(request.saved_limit_hours * 3600)});
    }
    return table;
}

} // namespace

std::string advice_text(const NeedsByName& needs, const Options& options) {
    std::vector<Entry> entries;
    for (const auto& [key, each] : needs) {
        if (const auto request = each.request(); !options_of(request).empty()) {
            entries.push_back({&key.first, &key.second, each.runs(), request});
        }
    }
    std::ranges::stable_sort(entries, std::greater{}, [](const Entry& entry) {
        return std::pair(entry.request.saved_cpu_hours + entry.request.saved_gib_hours / 4, entry.runs);
    });
    if (options.style != Style::table) {
        return render(table_of(entries), options);
    }
    Strings paragraphs;
    std::ranges::transform(entries, std::back_inserter(paragraphs), paragraph_of);
    if (const auto rest = needs.size() - entries.size(); rest > 0 || entries.empty()) {
        paragraphs.push_back(fmt::format("# Nothing to change for {}: their requests fit, their runs differ too much, "
                                         "or fewer than {} completed.\n",
                                         pluralise(rest, "job name"), fewest_runs_for_advice));
    }
    return join(paragraphs, "\n");
}

} // namespace burro::rseff
