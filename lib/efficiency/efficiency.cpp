#include "burro/efficiency/efficiency.hpp"

#include <algorithm>

namespace burro {
namespace {

Share memory_share(std::optional<Bytes> used, std::optional<Bytes> allocated) {
    if (!used || !allocated || allocated->count == 0) {
        return {};
    }
    return {static_cast<double>(used->count), static_cast<double>(allocated->count)};
}

Share cpu_share(std::optional<FractionalSeconds> used, double allocated_seconds) {
    return used && allocated_seconds > 0 ? Share{used->count(), allocated_seconds} : Share{};
}

} // namespace

Share time_efficiency(FractionalSeconds running_time, std::optional<Seconds> limit) {
    return limit > Seconds{} ? Share{running_time.count(), static_cast<double>(limit->count())} : Share{};
}

Efficiency& Efficiency::operator+=(const Efficiency& other) {
    cpu += other.cpu;
    user_cpu += other.user_cpu;
    system_cpu += other.system_cpu;
    memory += other.memory;
    gpu += other.gpu;
    gpu_memory += other.gpu_memory;
    return *this;
}

Efficiency Efficiency::without_spare(unsigned spare_threads, unsigned cpus) const {
    Efficiency result = *this;
    if (spare_threads > 0 && spare_threads < cpus) {
        const double asked = 1 - static_cast<double>(spare_threads) / cpus;
        const double counted = std::clamp(cpu.fraction().value_or(0), asked, 1.0);
        for (Share* share : {&result.cpu, &result.user_cpu, &result.system_cpu}) {
            share->allocated *= counted;
        }
    }
    return result;
}

Efficiency efficiency(const GpuUsage& gpu) {
    return {.gpu = gpu.utilisation ? Share{*gpu.utilisation, 1} : Share{},
            .gpu_memory = memory_share(gpu.peak_memory, gpu.total_memory)};
}

Efficiency efficiency(const NodeUsage& node, std::optional<FractionalSeconds> running_time) {
    running_time = node.measured_time ? node.measured_time : node.held_time ? node.held_time : running_time;
    const double cpu_seconds = node.cpus.value_or(0) * running_time.value_or(FractionalSeconds{}).count();
    Efficiency result{.cpu = cpu_share(node.cpu_time, cpu_seconds),
                      .user_cpu = cpu_share(node.user_time, cpu_seconds),
                      .system_cpu = cpu_share(node.system_time, cpu_seconds),
                      .memory = memory_share(node.peak_memory, node.allocated_memory)};
    for (const auto& gpu : node.gpus) {
        result += efficiency(gpu);
    }
    return result;
}

Efficiency efficiency(const Usage& usage) {
    Efficiency result;
    for (const auto& node : usage.nodes) {
        result += efficiency(node, usage.running_time);
    }
    return result;
}

} // namespace burro
