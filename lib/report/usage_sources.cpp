#include "burro/report/usage_sources.hpp"

#include "burro/base/error.hpp"
#include "burro/efficiency/recorded_usage.hpp"
#include "burro/measure/node_figures.hpp"
#include "burro/slurm/accounting.hpp"
#include "burro/slurm/allocation.hpp"

#include <algorithm>
#include <mutex>

namespace burro {

std::optional<Usage> readable_summary(const accounting::JobRecord& job) {
    try {
        return accounting::usage_from_summary(job);
    } catch (const Error&) {
        return std::nullopt;
    }
}

void complete_usage(std::span<JobReport> reports) {
    const auto is_unmeasured = [](const JobReport& report) {
        return report.job.start && report.usage.by_node().empty();
    };
    std::vector<const accounting::JobRecord*> unmeasured;
    for (const auto& report : reports) {
        if (is_unmeasured(report)) {
            unmeasured.push_back(&report.job);
        }
    }
    const NodeFigures nodes(unmeasured);
    std::vector<accounting::JobRecord*> unknown;
    for (auto& report : reports) {
        auto& job = report.job;
        if (is_unmeasured(report)) {
            const bool may_be_live =
                spans_nodes(job) && (!job.end || now() - *job.end < Minutes{5}) && !nodes.parts_of(job).empty();
            report.usage =
                nodes.of(job, may_be_live ? slurm::allocation_of(job) : std::vector<NodeUsage>{}).value_or(Usage{});
        }
        if (report.usage.nodes.empty()) {
            unknown.push_back(&job);
        }
    }
    accounting::add_running_steps(unknown);
    for (auto& [job, usage] : reports) {
        usage = accounting::with_slurms_figures(std::move(usage), job);
    }
}

void read_usage(const accounting::JobQuery& query, const std::function<void(const JobReport&)>& visit) {
    std::mutex mutex;
    std::vector<JobReport> live;
    accounting::read_jobs(query, [&](accounting::JobRecord& job) {
        if (!job.start) {
            return accounting::Next::done;
        }
        Usage usage = readable_summary(job).value_or(Usage{});
        if (!job.steps && accounting::has_gaps(usage, job)) {
            return accounting::Next::read_steps;
        }
        usage = job.is_live() ? Usage{} : accounting::with_slurms_figures(std::move(usage), job);
        JobReport report{job, std::move(usage)};
        const std::scoped_lock lock(mutex);
        if (report.job.is_live()) {
            live.push_back(std::move(report));
        } else {
            visit(report);
        }
        return accounting::Next::done;
    });
    complete_usage(live);
    std::ranges::for_each(live, visit);
}

} // namespace burro
