#include "burro/slurm/live_steps.hpp"

#include "burro/host/process.hpp"
#include "tres_text.hpp"

#include <algorithm>
#include <cctype>

namespace burro::slurm {
namespace {

/// sstat writes "[[D-]HH:]MM:SS", with or without a fraction.
std::optional<FractionalSeconds> cpu_time(std::string_view text) {
    if (text.empty()) {
        return std::nullopt;
    }
    const auto whole = std::string(text.substr(0, text.find('.')));
    return parse_duration(std::ranges::count(whole, ':') == 1 ? "0:" + whole : whole);
}

std::optional<Bytes> memory(std::string_view text) {
    if (const auto count = parse_number<std::uint64_t>(text)) {
        return Bytes{*count};
    }
    return text.empty() ? std::nullopt : std::optional(parse_size(text));
}

} // namespace

// libslurm keeps the figures of a running step opaque, so they come from sstat.
std::vector<accounting::StepRecord> live_steps(const accounting::JobRecord& job) {
    const auto result =
        run_process({"sstat", "--allsteps", "--noheader", "--parsable2", "--noconvert",
                     "--format=JobID,TRESUsageInTot,TRESUsageInMax",
                     "--jobs=" + (job.array_tasks.empty() ? std::to_string(raw(job.id)) : job.display_id)});
    std::vector<accounting::StepRecord> steps;
    for (const auto& line : split_list(result.out, '\n')) {
        const auto fields = split(line, '|');
        if (fields.size() != 3) {
            continue;
        }
        const auto largest = memory(tres_value(fields[2], "mem"));
        steps.push_back({.from_srun = !fields[0].empty() && std::isdigit(fields[0].back()) != 0,
                         .start = job.start.value_or(now()),
                         .end = now() + Seconds{1},
                         .polled_cpu_time = cpu_time(tres_value(fields[1], "cpu")),
                         .largest_task_peak = largest,
                         .sum_of_task_peaks = std::max(largest, memory(tres_value(fields[1], "mem")))});
    }
    return steps;
}

} // namespace burro::slurm
