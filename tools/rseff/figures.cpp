#include "figures.hpp"

#include "burro/efficiency/recorded_usage.hpp"

namespace burro::rseff {
namespace {

std::optional<Bytes> total_gpu_memory(const Usage& usage) {
    std::optional<Bytes> sum;
    for (const auto& node : usage.nodes) {
        for (const auto& gpu : node.gpus) {
            sum = gpu.peak_memory ? sum.value_or(Bytes{}) + *gpu.peak_memory : sum;
        }
    }
    return sum;
}

} // namespace

Figures::Figures(Usage usage)
    : measured(std::move(usage)), shares(efficiency(*measured)), memory(total(*measured, &NodeUsage::peak_memory)),
      gpu_memory(total_gpu_memory(*measured)) {}

bool Figures::has_gaps(const accounting::JobRecord& job, const Layout& layout) const {
    return (layout.needs_cpu && !shares.cpu.fraction()) ||
           (layout.needs_memory && !shares.memory.fraction() && (job.memory || !memory)) ||
           (layout.needs_gpus && job.gpus > 0 && !shares.gpu.fraction() && !gpu_memory);
}

void Figures::fill_gaps_from_steps(const accounting::JobRecord& job) {
    auto usage = accounting::usage_from_steps(job);
    auto& node = usage.nodes.front();
    // Slurm has the running time in whole seconds only; reportseff cuts the CPU time to match.
    if (node.cpu_time) {
        node.cpu_time = std::chrono::floor<Seconds>(*node.cpu_time + std::chrono::microseconds{1});
    }
    const auto slurms = efficiency(usage);
    if (!shares.cpu.fraction() && slurms.cpu.fraction()) {
        shares.cpu = slurms.cpu;
        from_steps = true;
    }
    if (!shares.memory.fraction() && (memory || node.peak_memory)) {
        from_steps = from_steps || !memory;
        node.peak_memory = memory = memory ? memory : node.peak_memory;
        shares.memory = efficiency(usage).memory;
    }
    if (!shares.gpu.fraction() && !gpu_memory && !node.gpus.empty()) {
        gpu_peak = slurms.gpu.fraction();
        gpu_memory = total_gpu_memory(usage);
        from_steps = true;
    }
}

std::optional<double> unused(Share share) {
    return share.fraction() ? std::optional(std::max(share.allocated - share.used, 0.0)) : std::nullopt;
}

} // namespace burro::rseff
