#include "burro/efficiency/recorded_usage.hpp"

#include "burro/efficiency/js1.hpp"
#include "burro/efficiency/measured_usage.hpp"

#include <algorithm>
#include <span>

namespace burro::accounting {
namespace {

using StepRecords = std::span<const StepRecord>;

/// jobstats stores a summary by job id, so the last run's also lands on the records of a requeued job's earlier runs.
bool is_another_runs(const Usage& usage, const JobRecord& job) {
    return job.was_interrupted() && usage.source == UsageSource::jobstats && usage.running_time &&
           std::chrono::abs(*usage.running_time - job.running_time - job.suspended_time) > Seconds{5};
}

bool has_figures(const StepRecord& step) {
    return step.polled_cpu_time || step.largest_task_peak || step.sum_of_task_peaks ||
           step.user_time + step.system_time > Seconds{};
}

void add_cpu_time(NodeUsage& node, const JobRecord& job, StepRecords steps) {
    // A failed node never reports its steps, so the others' sum would be too low.
    if (std::ranges::none_of(steps, has_figures) ||
        (job.state == JobState::node_fail && !std::ranges::all_of(steps, has_figures))) {
        return;
    }
    FractionalSeconds user{};
    FractionalSeconds system{};
    FractionalSeconds missed{};
    for (const auto& step : steps) {
        user += step.user_time;
        system += step.system_time;
        // The time of children that a killed task never waited for is only in Slurm's samples.
        const auto counted = step.user_time + step.system_time;
        if (counted == Seconds{} || step.polled_cpu_time > counted * 1.02 + Seconds{1}) {
            missed += step.polled_cpu_time.value_or(counted) - counted;
        }
    }
    node.cpu_time = user + system + missed;
    if (missed < Seconds{1}) {
        node.user_time = user;
        node.system_time = system;
    }
}

std::optional<double> memory_of(const StepRecord& step) {
    if (step.sum_of_task_peaks) {
        return static_cast<double>(step.sum_of_task_peaks->count);
    }
    if (step.largest_task_peak) {
        return static_cast<double>(step.largest_task_peak->count) * std::max(step.tasks, 1U);
    }
    return std::nullopt;
}

struct Peak {
    double largest_step = 0;
    double likely = 0; ///< The most that srun steps held at once, or that the batch or extern step held.
    double bound = 0;  ///< As if the batch and extern steps had peaked at that same moment.
};

template <typename Figure>
std::optional<Peak> peak_of(StepRecords steps, Figure figure) {
    std::optional<Peak> peak;
    std::vector<std::pair<Timestamp, double>> changes;
    for (const auto& step : steps) {
        const std::optional<double> amount = figure(step);
        if (!amount) {
            continue;
        }
        peak = peak.value_or(Peak{});
        peak->largest_step = std::max(peak->largest_step, *amount);
        if (!step.from_srun) {
            peak->bound += *amount;
        } else if (step.end > step.start) {
            // A step's end can be recorded a second after its successor's start.
            changes.emplace_back(step.start, *amount);
            changes.emplace_back(std::max(step.end - Seconds{1}, step.start + Seconds{1}), -*amount);
        }
    }
    if (peak) {
        std::ranges::sort(changes); // At one moment, ends come before starts.
        double held = 0;
        double most = 0;
        for (const auto& [when, change] : changes) {
            most = std::max(most, held += change);
        }
        peak->likely = std::max(most, peak->largest_step);
        peak->bound = std::max(peak->bound + most, peak->likely);
    }
    return peak;
}

Bytes to_bytes(double amount) {
    return {static_cast<std::uint64_t>(std::min(amount, 0x1p62))};
}

void add_memory(NodeUsage& node, StepRecords steps) {
    const auto peak = peak_of(steps, memory_of);
    // Slurm records 0 for a step that ended before its first sample.
    if (!peak || peak->likely == 0) {
        return;
    }
    node.peak_memory = to_bytes(peak->likely);
    node.peak_memory_bound = to_bytes(peak->bound);
    // Overlapping steps whose peaks add up to more than the job had did not peak together.
    if (node.allocated_memory) {
        node.peak_memory = std::min(*node.peak_memory, std::max(*node.allocated_memory, to_bytes(peak->largest_step)));
    }
}

void add_gpus(NodeUsage& node, unsigned count, StepRecords steps) {
    const auto busy = peak_of(steps, [](const StepRecord& step) { return step.peak_busy_gpus; });
    const auto memory = peak_of(steps, [](const StepRecord& step) {
        return step.peak_gpu_memory ? std::optional(static_cast<double>(step.peak_gpu_memory->count)) : std::nullopt;
    });
    // Without NVML Slurm records zeros; with it, even an idle CUDA program holds memory.
    if (count == 0 || ((!busy || busy->likely == 0) && (!memory || memory->likely == 0))) {
        return;
    }
    node.gpus.push_back({.minor = "all",
                         .utilisation = busy ? std::optional(std::min(busy->likely / count, 1.0)) : std::nullopt,
                         .peak_memory = memory ? std::optional(to_bytes(memory->likely)) : std::nullopt});
}

bool has_gpu_figures(const NodeUsage& node) {
    return std::ranges::any_of(node.gpus, [](const GpuUsage& gpu) { return gpu.utilisation || gpu.peak_memory; });
}

/// Slurm's figures are of the whole allocation, so they can only join those of all nodes together.
NodeUsage as_one_node(const Usage& usage, const JobRecord& job) {
    if (usage.nodes.size() == 1) {
        return usage.nodes.front();
    }
    NodeUsage whole{.name = job.nodes,
                    .cpus = job.cpus,
                    .allocated_memory = job.memory,
                    .peak_memory = total(usage, &NodeUsage::peak_memory),
                    .cpu_time = total(usage, &NodeUsage::cpu_time),
                    .user_time = total(usage, &NodeUsage::user_time),
                    .system_time = total(usage, &NodeUsage::system_time)};
    for (const auto& node : usage.nodes) {
        whole.gpus.insert(whole.gpus.end(), node.gpus.begin(), node.gpus.end());
    }
    return whole;
}

} // namespace

std::optional<Usage> usage_from_summary(const JobRecord& job) {
    auto usage = job.is_live() || job.is_pending() ? std::nullopt : decode_js1(job.admin_comment);
    if (!usage || is_another_runs(*usage, job)) {
        return std::nullopt;
    }
    // jobstats' time runs from start to end, suspended or not.
    if (!usage->running_time || (usage->source == UsageSource::jobstats && job.suspended_time > Seconds{})) {
        usage->running_time = job.running_time;
    }
    usage->suspended_time = usage->suspended_time.value_or(job.suspended_time);
    if (usage->nodes.size() == 1) {
        auto& node = usage->nodes.front();
        if (node.cpus.value_or(0) == 0) {
            node.cpus = job.cpus;
        }
        if (node.allocated_memory.value_or(Bytes{}) == Bytes{}) {
            node.allocated_memory = job.memory;
        }
    }
    return with_breakdown(std::move(*usage));
}

Usage usage_from_steps(const JobRecord& job) {
    NodeUsage node{.name = job.nodes, .cpus = job.cpus, .allocated_memory = job.memory};
    if (job.steps && job.start && (!job.is_live() || job.has_running_steps)) {
        add_cpu_time(node, job, *job.steps);
        add_memory(node, *job.steps);
        add_gpus(node, job.gpus, *job.steps);
    }
    return {UsageSource::slurm, job.running_time, job.suspended_time, {node}};
}

bool has_gaps(const Usage& measured, const JobRecord& job, Wanted wanted) {
    return (wanted.cpu && !total(measured, &NodeUsage::cpu_time)) ||
           (wanted.memory && !total(measured, &NodeUsage::peak_memory)) ||
           (wanted.gpus && job.gpus > 0 && std::ranges::none_of(measured.nodes, has_gpu_figures));
}

Usage with_slurms_figures(Usage measured, const JobRecord& job) {
    Usage slurms = usage_from_steps(job);
    NodeUsage& theirs = slurms.nodes.front();
    // Slurm tells these apart only when a step ends.
    if (job.is_live()) {
        theirs.user_time = theirs.system_time = std::nullopt;
    }
    if (measured.nodes.empty()) {
        slurms.breakdown = std::move(measured.breakdown);
        slurms.running_time = slurms.breakdown.empty() || job.is_live() ? slurms.running_time : measured.running_time;
        return slurms;
    }
    NodeUsage whole = as_one_node(measured, job);
    if (!whole.cpu_time && theirs.cpu_time) {
        std::tie(whole.cpu_time, whole.user_time, whole.system_time) =
            std::tie(theirs.cpu_time, theirs.user_time, theirs.system_time);
        measured.has_slurms_figures = true;
    }
    if (!whole.peak_memory && theirs.peak_memory) {
        whole.peak_memory = theirs.peak_memory;
        measured.has_slurms_figures = true;
    }
    if (!has_gpu_figures(whole) && !theirs.gpus.empty()) {
        whole.gpus = theirs.gpus;
        measured.has_slurms_figures = true;
    }
    if (measured.has_slurms_figures) {
        measured.nodes = {std::move(whole)};
    }
    return measured;
}

} // namespace burro::accounting
