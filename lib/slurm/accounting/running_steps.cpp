#include "burro/host/process.hpp"
#include "burro/host/users.hpp"
#include "burro/slurm/accounting.hpp"
#include "libslurm.hpp"

#include <algorithm>
#include <map>
#include <set>

// libslurm hands out a running step's figures only in a private structure, so sstat has to read them.
namespace burro::accounting {
namespace {

constexpr std::size_t most_jobs = 100;
constexpr Seconds patience{5};

Bytes size_in(std::string_view text) {
    const auto plain = parse_number<std::uint64_t>(text.empty() ? "0" : text);
    return plain ? Bytes{*plain} : parse_size(text);
}

/// From "12.0", "5242880" and "cpu=00:00:03,mem=7340032,...".
StepRecord running_step(std::string_view id, std::string_view largest_peak, std::string_view totals) {
    const Timestamp present = now();
    StepRecord step{.from_srun = parse_number<unsigned>(id.substr(id.find('.') + 1)).has_value(),
                    .start = present,
                    .end = present + Minutes{1}};
    for (const auto item : split(totals, ',')) {
        if (item.starts_with("cpu=")) {
            step.polled_cpu_time = parse_duration(item.substr(4));
        } else if (item.starts_with("mem=")) {
            // This total is of the present moment, not of the tasks' peaks.
            step.sum_of_task_peaks = std::max(size_in(item.substr(4)), size_in(largest_peak));
        }
    }
    return step;
}

void read_report(std::string_view report, const std::map<std::string, JobRecord*, std::less<>>& jobs) {
    // sstat takes an array's id for all its tasks, so it may list a step twice.
    std::set<std::string_view> seen;
    for (const auto line : split(report, '\n')) {
        const auto fields = split(line, '|');
        const auto entry = jobs.find(fields.front().substr(0, fields.front().find('.')));
        if (fields.size() == 3 && entry != jobs.end() && !fields[2].empty() && seen.insert(fields[0]).second) {
            auto& job = *entry->second;
            auto step = running_step(fields[0], fields[1], fields[2]);
            step.fields.resize(job.fields.size());
            job.steps->push_back(std::move(step));
            job.has_running_steps = true;
        }
    }
}

} // namespace

void add_running_steps(std::span<JobRecord* const> jobs) {
    std::map<std::string, JobRecord*, std::less<>> by_id;
    Strings ids;
    for (auto* job : jobs) {
        const bool may_ask = current_uid() == Uid::root || current_uid() == job->uid;
        if (job->is_live() && job->steps && may_ask && job->cluster == slurm_conf.cluster_name) {
            by_id[ids.emplace_back(std::to_string(raw(job->id)))] = job;
        }
    }
    if (ids.empty() || ids.size() > most_jobs || !controller_answers()) {
        return;
    }
    try {
        read_report(run_process({"sstat", "--allsteps", "--parsable2", "--noheader", "--noconvert", "--jobs",
                                 join(ids, ","), "--format", "JobID,MaxRSS,TRESUsageInTot"},
                                {.timeout = patience})
                        .out,
                    by_id);
    } catch (const std::runtime_error&) {
        // A node that hangs leaves the figures unknown; it must not cost the report.
        std::ranges::for_each(jobs, [](JobRecord* job) { job->has_running_steps = false; });
    }
}

} // namespace burro::accounting
