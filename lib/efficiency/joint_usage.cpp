#include "burro/efficiency/joint_usage.hpp"

#include "burro/efficiency/js1.hpp"

#include <algorithm>
#include <span>

namespace burro {
namespace {

using accounting::JobRecord;
using Action = SummaryPlan::Action;
using Stage = Measurement::Stage;

/// slurmdbd keeps the AdminComment in a TEXT column.
constexpr std::size_t longest_comment = 65'535;
/// No node's name has a space.
constexpr std::string_view folded_suffix = " other nodes";

/// For how much of the run a row has figures.
FractionalSeconds coverage(const NodeUsage& row) {
    const bool has_figures = row.cpu_time || row.peak_memory;
    return has_figures ? row.measured_time.value_or(FractionalSeconds::max()) : FractionalSeconds::min();
}

bool is_folded(const Usage& usage) {
    return !usage.nodes.empty() && usage.nodes.back().name.ends_with(folded_suffix);
}

/// Keeps the first rows, and adds up the rest in one.
Usage folded(Usage usage, std::size_t kept) {
    const auto cut = usage.nodes.begin() + static_cast<std::ptrdiff_t>(kept);
    Usage rest;
    std::copy_if(cut, usage.nodes.end(), std::back_inserter(rest.nodes),
                 [](const NodeUsage& row) { return coverage(row) == FractionalSeconds::max() && !row.held_time; });
    const NodeUsage sum{.name = std::to_string(usage.nodes.size() - kept).append(folded_suffix),
                        .cpus = total(rest, &NodeUsage::cpus),
                        .allocated_memory = total(rest, &NodeUsage::allocated_memory),
                        .peak_memory = total(rest, &NodeUsage::peak_memory),
                        .cpu_time = total(rest, &NodeUsage::cpu_time),
                        .user_time = total(rest, &NodeUsage::user_time),
                        .system_time = total(rest, &NodeUsage::system_time)};
    usage.nodes.erase(cut, usage.nodes.end());
    usage.nodes.push_back(sum);
    return usage;
}

std::string encode_to_fit(const Usage& usage) {
    auto comment = encode_js1(usage);
    for (auto kept = usage.nodes.size() * 3 / 4; comment.size() > longest_comment && kept > 0; kept = kept * 3 / 4) {
        comment = encode_js1(folded(usage, kept));
    }
    return comment;
}

NodeUsage row_of(const NodeUsage& allocation, const Measurement& part, const JobRecord& run) {
    auto usage = with_allocation(part.usage, run);
    auto row = std::move(usage.nodes.front());
    row.cpus = allocation.cpus ? allocation.cpus : row.cpus;
    row.allocated_memory = row.allocated_memory ? row.allocated_memory : allocation.allocated_memory;
    if (part.stage == Stage::lost && (row.cpu_time || row.peak_memory)) {
        row.measured_time = usage.running_time;
    } else if (part.stage == Stage::ended && run.nodes_given_back.contains(allocation.name)) {
        // Without cgroups, a node does not know how long it was held.
        row.held_time = usage.running_time.value_or(run.nodes_given_back.at(allocation.name));
    }
    return row;
}

/// The largest process's memory must not pass for a node's, beside rows that cgroups measured.
void add_row(Usage& usage, NodeUsage& place, NodeUsage row, UsageSource source) {
    if (source == UsageSource::cgroup && usage.source != source) {
        usage.source = source;
        for (auto& each : usage.nodes) {
            each.peak_memory.reset();
        }
    }
    place = std::move(row);
    if (source != usage.source) {
        place.peak_memory.reset();
    }
}

void keep_longer(Usage& usage, const Usage& other) {
    if (other.running_time > usage.running_time) {
        usage.running_time = other.running_time;
        usage.suspended_time = other.suspended_time;
    }
}

} // namespace

void add_part(Parts& parts, const Measurement& measurement, const JobRecord& run) {
    if (!mismatch(measurement, run)) {
        return;
    }
    const auto rank = [&](const Measurement& part) { return std::pair(mismatch(part, run), part.stage); };
    auto& part = parts.try_emplace(measurement.usage.nodes.front().name, measurement).first->second;
    if (rank(measurement) < rank(part)) {
        part = measurement;
    }
}

Usage join_parts(std::vector<NodeUsage> allocation, const Parts& parts, const JobRecord& run) {
    Usage usage{.source = UsageSource::slurm, .nodes = std::move(allocation)};
    for (auto& node : usage.nodes) {
        if (const auto found = parts.find(node.name); found != parts.end()) {
            const auto& part = found->second;
            add_row(usage, node, row_of(node, part, run), part.usage.source);
            if (part.stage != Stage::lost && !node.held_time) {
                keep_longer(usage, with_allocation(part.usage, run));
            }
        }
    }
    if (!usage.running_time) {
        usage.running_time = run.running_time;
        usage.suspended_time = run.suspended_time;
    }
    return usage;
}

SummaryPlan plan_joint_summary(Usage joined, const JobRecord& run) {
    if (!takes_summary(run)) {
        return {Action::wait};
    }
    if (run.admin_comment.empty()) {
        return {Action::write, encode_to_fit(joined)};
    }
    auto stored = our_summary(run);
    if (!stored) {
        return {Action::leave_alone};
    }
    bool changed = false;
    // Decoded again, so that it is rounded as the stored one is.
    joined = decode_js1(encode_js1(joined)).value();
    for (auto& row : is_folded(*stored) ? std::span<NodeUsage>{} : std::span(joined.nodes)) {
        const auto same = std::ranges::find(stored->nodes, row.name, &NodeUsage::name);
        if (same == stored->nodes.end()) {
            add_row(*stored, stored->nodes.emplace_back(), std::move(row), joined.source);
            changed = true;
        } else if (coverage(row) > coverage(*same)) {
            row.cpus = same->cpus ? same->cpus : row.cpus;
            add_row(*stored, *same, std::move(row), joined.source);
            changed = true;
        }
    }
    keep_longer(*stored, joined);
    return changed ? SummaryPlan{Action::write, encode_to_fit(*stored)} : SummaryPlan{Action::done};
}

Action plan_part(const Measurement& measurement, const JobRecord& run) {
    const auto& name = measurement.usage.nodes.front().name;
    const auto action = plan_joint_summary(join_parts({{.name = name}}, {{name, measurement}}, run), run).action;
    return action == Action::write ? Action::hand_over : action;
}

} // namespace burro
