#include "burro/report/lookup.hpp"

#include "burro/efficiency/measured_usage.hpp"
#include "burro/efficiency/recorded_usage.hpp"
#include "burro/report/usage_sources.hpp"
#include "burro/slurm/accounting.hpp"
#include "burro/slurm/live_jobs.hpp"
#include "burro/slurm/session.hpp"

#include <algorithm>
#include <mutex>

namespace burro {
namespace {

using accounting::JobRecord;
using LastRuns = std::map<JobId, JobRecord>;

bool is_named(const JobRecord& job, const JobName& name) {
    return name.part == JobName::Part::whole || job.display_id == name.text() ||
           (name.part == JobName::Part::task && job.family == name.id &&
            std::ranges::count(job.array_tasks, name.index) > 0);
}

bool has_run(const JobRecord& job) {
    return job.start && job.cpus > 0;
}

/// A run that took place says more than one that still waits.
void keep_later(LastRuns& runs, JobRecord run) {
    const auto rank = [](const JobRecord& job) { return std::tuple(has_run(job), job.start, job.submit); };
    const auto [place, is_new] = runs.try_emplace(run.id);
    JobRecord& kept = place->second;
    if (is_new || rank(run) > rank(kept)) {
        std::swap(kept, run);
    }
    // A job that is cancelled while it waits to run again has the figures of its last run, but that outcome.
    if (run.state == JobState::cancelled && kept.was_interrupted()) {
        kept.state = run.state;
        kept.canceller = run.canceller;
    }
}

LastRuns ask_database(const JobName& name) {
    std::mutex mutex;
    LastRuns runs;
    accounting::read_jobs({.ids = {name.id}}, [&](JobRecord& run) {
        if (is_named(run, name) && !is_stub(run)) {
            if (!run.steps && run.start && accounting::has_gaps(readable_summary(run).value_or(Usage{}), run)) {
                return accounting::Next::read_steps;
            }
            const std::scoped_lock lock(mutex);
            keep_later(runs, std::move(run));
        }
        return accounting::Next::done;
    });
    return runs;
}

/// slurmdbd hears of a change up to some seconds late.
void update_from_controller(LastRuns& runs, const JobName& name) {
    std::vector<JobRecord> current;
    try {
        slurm::initialise();
        current = slurm::load_job_records(name.id);
    } catch (const Error&) {
        if (runs.empty()) {
            throw;
        }
    }
    for (auto& job : current) {
        const auto known = runs.find(job.id);
        job.steps.emplace();
        if (is_named(job, name) && known != runs.end() && !known->second.end) {
            job.steps = std::move(known->second.steps).value_or(*job.steps);
            // Of a job that is ending, slurmctld lists only the nodes that are not done.
            job.nodes = job.end && known->second.start ? known->second.nodes : job.nodes;
            known->second = std::move(job);
        } else if (is_named(job, name)) {
            keep_later(runs, std::move(job));
        }
    }
}

bool has_ended(const accounting::StepRecord& step) {
    return step.end > Timestamp{};
}

bool is_recorded(const JobRecord& job) {
    return job.end && (!readable_summary(job).value_or(Usage{}).nodes.empty() || !job.steps ||
                       std::ranges::all_of(*job.steps, has_ended));
}

/// Otherwise slurmctld may know of a later run, or of tasks that slurmdbd has yet to hear of.
bool is_last_word(const JobRecord& job) {
    return job.end && job.state != JobState::requeued && (job.array_tasks.empty() || now() - *job.end > Minutes{2});
}

std::vector<JobReport> reports_on(std::vector<JobRecord> jobs) {
    std::ranges::sort(jobs, {}, [](const JobRecord& job) { return std::tie(job.family, job.array_tasks, job.id); });
    std::vector<JobReport> reports;
    for (auto& job : jobs) {
        auto summary = readable_summary(job);
        reports.push_back({std::move(job), std::move(summary).value_or(Usage{})});
    }
    complete_usage(reports);
    return reports;
}

} // namespace

std::string FoundReports::text(const std::optional<Pool>& pool, const ReportRows& extra) const {
    if (is_array()) {
        return array_report_text(reports, pool, extra);
    }
    Strings texts;
    for (const auto& report : reports) {
        texts.push_back(report_text(report, pool, extra));
    }
    return join(texts, "\n");
}

FoundReports find_reports(const JobName& name) {
    LastRuns runs;
    std::exception_ptr database_failure;
    try {
        runs = ask_database(name);
    } catch (const Error&) {
        database_failure = std::current_exception();
    }
    const auto all_runs = [&](auto holds) {
        return !runs.empty() && std::ranges::all_of(runs, holds, &LastRuns::value_type::second);
    };
    FoundReports found{.database_answered = !database_failure, .recorded = all_runs(is_recorded)};
    if (!all_runs(is_last_word)) {
        const auto known = runs.size();
        update_from_controller(runs, name);
        found.recorded = found.recorded && runs.size() == known;
    }
    if (runs.empty() && database_failure) {
        std::rethrow_exception(database_failure);
    }
    if (runs.empty()) {
        throw NoSuchJob("there is no job {} that you may see", name.text());
    }
    std::vector<JobRecord> jobs;
    for (auto& [id, run] : runs) {
        jobs.push_back(std::move(run));
    }
    found.reports = reports_on(std::move(jobs));
    return found;
}

std::vector<JobReport> live_reports_of(Uid owner) {
    slurm::initialise();
    auto jobs = slurm::load_job_records_of(owner);
    std::erase_if(jobs, [](const JobRecord& job) { return !job.is_live(); });
    auto reports = reports_on(std::move(jobs));
    // Slurm's figures need the steps that have ended too, which only slurmdbd has.
    for (auto& report : reports) {
        if (report.usage.source == UsageSource::slurm) {
            report = std::move(find_reports(typed_job_name(report.job.display_id)).reports.front());
        }
    }
    return reports;
}

} // namespace burro
