#include "requests.hpp"

#include "burro/base/error.hpp"
#include "burro/measure/node_client.hpp"
#include "burro/report/report.hpp"
#include "burro/slurm/live_jobs.hpp"
#include "burro/slurm/privacy.hpp"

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
    for (const auto job : jobs) {
        std::ranges::move(spool.find(job), std::back_inserter(measurements));
    }
    slurm::hide_private(measurements, caller);
    std::string reply;
    for (const auto& measurement : measurements) {
        reply += encode_measurement(measurement);
    }
    return reply;
}

std::string report_of(Sampler& sampler, Uid caller, std::string_view name, ReportFormat format) {
    // An array's own id stands for all of its tasks, which is more than this node knows.
    auto measurements = sampler.measure([&](const Run& run) { return !run.end && run.display_id() == name; });
    slurm::hide_private(measurements, caller);
    if (measurements.empty()) {
        return {};
    }
    for (auto& job : slurm::load_job_records(measurements.front().job)) {
        if (job.display_id == name && job.is_live()) {
            auto usage = with_allocation(std::move(measurements.front().usage), job);
            const JobReport report{std::move(job), std::move(usage)};
            return format == ReportFormat::json ? report_json(report, pool_for_reports())
                                                : report_text(report, pool_for_reports());
        }
    }
    return {};
}

} // namespace

std::string answer_request(Sampler& sampler, const Spool& spool, Uid caller, const std::string& request) {
    const auto words = split(request, ' ');
    if (words.size() > 1 && words[0] == "usage") {
        return usage_of(sampler, spool, caller, std::span(words).subspan(1));
    }
    if (words.size() == 2 && (words[0] == "text" || words[0] == "json")) {
        return report_of(sampler, caller, words[1], words[0] == "json" ? ReportFormat::json : ReportFormat::text);
    }
    throw Error("unknown request");
}

} // namespace burro
