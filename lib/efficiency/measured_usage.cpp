#include "burro/efficiency/measured_usage.hpp"

#include "burro/base/error.hpp"
#include "burro/efficiency/js1.hpp"

#include <algorithm>

namespace burro {
namespace {

std::optional<Usage> our_summary(const std::string& comment) {
    try {
        auto usage = decode_js1(comment);
        return usage && usage->source == UsageSource::cgroup ? usage : std::nullopt;
    } catch (const Error&) {
        return std::nullopt;
    }
}

} // namespace

std::optional<Seconds> mismatch(const Measurement& measurement, const accounting::JobRecord& run) {
    // Clocks differ a little, and a job that is cancelled as it starts has ended before its node hears of it.
    constexpr Seconds slack{5};
    if (measurement.job != run.id || !run.start || measurement.began + slack < *run.start ||
        (run.end && measurement.began > *run.end + slack)) {
        return std::nullopt;
    }
    return std::chrono::abs(measurement.began - *run.start);
}

Usage with_allocation(Usage usage, const accounting::JobRecord& job) {
    if (!usage.suspended_time && usage.running_time) {
        usage.suspended_time = std::min<FractionalSeconds>(job.suspended_time, *usage.running_time);
        *usage.running_time -= *usage.suspended_time;
    }
    const bool one_node = !job.nodes.empty() && job.nodes.find_first_of(",[") == std::string::npos;
    for (auto& node : usage.nodes) {
        if (one_node) {
            node.name = job.nodes;
            node.cpus = job.cpus;
            node.allocated_memory = job.memory;
        }
        // Where Slurm does not hide other jobs' GPUs, nothing tells which were this job's.
        if (node.gpus.size() > job.gpus) {
            node.gpus.clear();
        }
    }
    return usage;
}

SummaryPlan plan_summary(const Measurement& measurement, const accounting::JobRecord& run) {
    using Action = SummaryPlan::Action;
    if (!run.end || run.is_live() || run.is_pending() || is_stub(run)) {
        return {Action::wait};
    }
    auto comment = encode_js1(with_allocation(measurement.usage, run));
    if (run.admin_comment.empty()) {
        return {Action::write, std::move(comment)};
    }
    auto stored = our_summary(run.admin_comment);
    if (!stored) {
        return {Action::leave_alone};
    }
    // Decoded again, so that it is rounded as the stored one is.
    const auto ours = *decode_js1(comment);
    const auto& node = ours.nodes.front();
    if (const auto same = std::ranges::find(stored->nodes, node.name, &NodeUsage::name); same != stored->nodes.end()) {
        // Other figures for this node are an earlier run's, whose successor slurmdbd has yet to hear of.
        return {same->cpu_time == node.cpu_time ? Action::done : Action::wait};
    }
    stored->nodes.push_back(node);
    stored->running_time = std::max(stored->running_time, ours.running_time);
    return {Action::write, encode_js1(*stored)};
}

} // namespace burro
