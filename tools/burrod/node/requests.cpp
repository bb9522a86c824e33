#include "requests.hpp"

#include "burro/base/error.hpp"
#include "burro/measure/node_client.hpp"
#include "burro/report/report.hpp"
#include "burro/slurm/live_jobs.hpp"
#include "burro/slurm/privacy.hpp"
#include "waited_runs.hpp"

#include <algorithm>
#include <set>

namespace burro {
namespace {

std::string usage_of(Sampler& sampler, const Spool& spool, Uid caller, std::span<const std::string_view> ids) {
    std::set<JobId> jobs;
    for (const auto id : ids) {
        jobs.insert(JobId{parse_number<std::uint32_t>(id).value_or(0)});
    }
    // In this order, a run that moves to the spool meanwhile is not missed.
    auto measurements = sampler.measure([&](const Run& run) { return jobs.contains(run.job); });
    for (auto& measurement : measurements) {
        measurement.stage = Measurement::Stage::open;
    }
    for (const auto& [file, run] : waited_runs()) {
        if (jobs.contains(run.job)) {
            // With no step on this node, it is all there will be if the job has ended.
            const auto stage = run.open_steps > 0 ? Measurement::Stage::open : Measurement::Stage::ended;
            measurements.push_back(waited_measurement(run, stage));
        }
    }
    for (const auto job : jobs) {
        std::ranges::move(spool.find(job), std::back_inserter(measurements));
    }
    slurm::hide_private(measurements, caller);
    return encode_measurements(measurements);
}

std::string report_of(Sampler& sampler, Uid caller, std::string_view name, ReportFormat format) {
    // An array's own id stands for all of its tasks, which is more than this node knows.
    auto measurements = sampler.measure([&](const Run& run) { return !run.end && run.display_id() == name; });
    slurm::hide_private(measurements, caller);
    if (measurements.empty()) {
        return {};
    }
    for (auto& job : slurm::load_job_records(measurements.front().job)) {
        if (job.display_id == name && job.is_live() && !spans_nodes(job)) {
            auto usage = with_allocation(std::move(measurements.front().usage), job);
            const JobReport report{std::move(job), std::move(usage)};
            const auto pool = pool_for_reports(report.job.partition);
            return format == ReportFormat::json ? report_json(report, pool) : report_text(report, pool);
        }
    }
    return {};
}

} // namespace

std::string answer_request(Sampler& sampler, const Spool& spool, Uid caller, const std::string& request) {
    const auto words = split(request, ' ');
    if (words.size() > 1 && words[0] == usage_verb) {
        return usage_of(sampler, spool, caller, std::span(words).subspan(1));
    }
    if (words.size() == 2 && (words[0] == "text" || words[0] == "json")) {
        return report_of(sampler, caller, words[1], words[0] == "json" ? ReportFormat::json : ReportFormat::text);
    }
    throw Error("unknown request");
}

} // namespace burro
