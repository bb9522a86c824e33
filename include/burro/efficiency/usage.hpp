#pragma once

#include "burro/base/units.hpp"

#include <optional>
#include <string>
#include <vector>

// What one run of a job used. Whatever is unknown is empty, never 0.
namespace burro {

enum class UsageSource {
    cgroup,   ///< Measured by slurm-burro.
    jobstats, ///< A JS1 summary from another writer.
    slurm,    ///< Slurm's step records. Memory may include file cache, and GPU figures are high-water marks.
    prometheus,
};

struct GpuUsage {
    std::string minor;                 ///< The device's minor number, as JS1 spells it.
    std::optional<double> utilisation; ///< The mean, from 0 to 1.
    std::optional<Bytes> peak_memory;
    std::optional<Bytes> total_memory;

    /// Slurm's steps have only the high-water marks of all GPUs together.
    [[nodiscard]] bool is_slurms() const { return minor == "all"; }
    friend bool operator==(const GpuUsage&, const GpuUsage&) = default;
};

struct NodeUsage {
    std::string name;
    std::optional<unsigned> cpus;
    std::optional<Bytes> allocated_memory;
    std::optional<Bytes> peak_memory;          ///< With shared memory, without file cache.
    std::optional<Bytes> peak_memory_bound;    ///< The true peak was no higher, even between two samples.
    std::optional<FractionalSeconds> cpu_time; ///< User and system together.
    std::optional<FractionalSeconds> user_time;
    std::optional<FractionalSeconds> system_time;
    std::optional<FractionalSeconds> core_wait; ///< Ready to run, but waiting for a core.
    std::optional<unsigned> oom_kills;
    std::vector<GpuUsage> gpus;
    /// Of a node that was lost: its figures cover only this much of the running time.
    std::optional<FractionalSeconds> measured_time;
    /// Of a node that the job gave back before its end: the running time until then.
    std::optional<FractionalSeconds> held_time;

    friend bool operator==(const NodeUsage&, const NodeUsage&) = default;
};

struct Usage {
    UsageSource source = UsageSource::cgroup;
    std::optional<FractionalSeconds> running_time; ///< Without suspension.
    std::optional<FractionalSeconds> suspended_time;
    /// Slurm's step records do not tell nodes apart: they give one entry for the whole allocation.
    std::vector<NodeUsage> nodes;
    /// Beside such an entry, what is known of each node. Their peak memory is that of their largest process.
    std::vector<NodeUsage> breakdown;

    bool has_slurms_figures = false; ///< They stand in for some that the source lacks.

    [[nodiscard]] const std::vector<NodeUsage>& by_node() const { return breakdown.empty() ? nodes : breakdown; }

    friend bool operator==(const Usage&, const Usage&) = default;
};

/// The sum of one figure over the nodes that have it, as in total(usage, &NodeUsage::cpu_time).
template <typename Figure>
std::optional<Figure> total(const Usage& usage, std::optional<Figure> NodeUsage::* figure) {
    std::optional<Figure> sum;
    for (const auto& node : usage.nodes) {
        if (node.*figure) {
            sum = sum.value_or(Figure{}) + *(node.*figure);
        }
    }
    return sum;
}

} // namespace burro
