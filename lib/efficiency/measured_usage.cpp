#include "burro/efficiency/measured_usage.hpp"

#include "burro/base/error.hpp"
#include "burro/base/hosts.hpp"
#include "burro/efficiency/js1.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace burro {

bool takes_summary(const accounting::JobRecord& run) {
    return run.start && run.end && !run.is_live() && !run.is_pending() && !is_stub(run) &&
           run.state != JobState::resizing;
}

std::optional<Usage> our_summary(const accounting::JobRecord& run) {
    try {
        auto usage = decode_js1(run.admin_comment);
        return usage && usage->source != UsageSource::jobstats ? usage : std::nullopt;
    } catch (const Error&) {
        return std::nullopt;
    }
}

std::vector<accounting::JobRecord> whole_runs(std::vector<accounting::JobRecord> records) {
    std::ranges::stable_sort(records, {}, [](const accounting::JobRecord& record) {
        return std::tuple(record.id, record.submit, record.state != JobState::resizing);
    });
    std::vector<accounting::JobRecord> runs;
    for (auto& record : records) {
        if (!runs.empty() && runs.back().id == record.id && runs.back().state == JobState::resizing) {
            const auto& before = runs.back();
            record.start = before.start;
            record.nodes_given_back = before.nodes_given_back;
            for (const auto& node : expand_hosts(before.nodes)) {
                record.nodes_given_back.try_emplace(node, before.running_time);
            }
            for (const auto& kept : expand_hosts(record.nodes)) {
                record.nodes_given_back.erase(kept);
            }
            record.nodes = before.nodes;
            record.gpus = before.gpus;
            record.running_time += before.running_time;
            runs.pop_back();
        }
        runs.push_back(std::move(record));
    }
    return runs;
}

std::optional<Seconds> mismatch(const Measurement& measurement, const accounting::JobRecord& run) {
    // A node's clock and the controller's differ a little, and so do the moments at which they learn of an event.
    constexpr Seconds clock_slack{5};
    // A job that is cancelled as it starts has ended before its node hears of it.
    if (measurement.job != run.id || !run.start || measurement.began + clock_slack < *run.start ||
        (run.end && measurement.began > *run.end + clock_slack)) {
        return std::nullopt;
    }
    return std::chrono::abs(measurement.began - *run.start);
}

Usage with_allocation(Usage usage, const accounting::JobRecord& job) {
    if (!usage.suspended_time && usage.running_time) {
        usage.suspended_time = std::min<FractionalSeconds>(job.suspended_time, *usage.running_time);
        *usage.running_time -= *usage.suspended_time;
    }
    const bool one_node = !job.nodes.empty() && !spans_nodes(job);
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

Usage with_breakdown(Usage usage) {
    if (usage.source == UsageSource::slurm) {
        usage.breakdown = std::exchange(usage.nodes, {});
    }
    return usage;
}

SummaryPlan plan_summary(const Measurement& measurement, const accounting::JobRecord& run) {
    using Action = SummaryPlan::Action;
    if (!takes_summary(run)) {
        return {Action::wait};
    }
    auto comment = encode_js1(with_allocation(measurement.usage, run));
    if (run.admin_comment.empty()) {
        return {Action::write, std::move(comment)};
    }
    const auto stored = our_summary(run);
    if (!stored) {
        return {Action::leave_alone};
    }
    // Decoded again, so that it is rounded as the stored one is. Other figures are an earlier run's, whose successor
    // slurmdbd has yet to hear of.
    const bool same = total(*stored, &NodeUsage::cpu_time) == total(decode_js1(comment).value(), &NodeUsage::cpu_time);
    return {same ? Action::done : Action::wait};
}

} // namespace burro
