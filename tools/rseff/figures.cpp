#include "figures.hpp"

#include <algorithm>
#include <utility>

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

Figures::Figures(Usage whole, const accounting::JobRecord& job)
    : usage(std::move(whole)), shares(efficiency(usage).without_spare(job.spare_threads, job.cpus)),
      memory(total(usage, &NodeUsage::peak_memory)), gpu_memory(total_gpu_memory(usage)) {
    if (!usage.nodes.empty() && std::ranges::any_of(usage.nodes.front().gpus, &GpuUsage::is_slurms)) {
        gpu_peak = std::exchange(shares.gpu, {}).fraction();
    }
}

std::optional<double> unused(Share share) {
    return share.fraction() ? std::optional(std::max(share.allocated - share.used, 0.0)) : std::nullopt;
}

} // namespace burro::rseff
