#include "burro/efficiency/efficiency.hpp"
#include "burro/report/advice.hpp"

#include <nlohmann/json.hpp>
#include <sys/wait.h>

#include <array>
#include <cmath>

namespace burro {
namespace {

using OrderedJson = nlohmann::ordered_json;

constexpr int report_version = 1;
/// In the order of UsageSource.
constexpr std::array source_names{"cgroup", "jobstats", "slurm", "prometheus"};

OrderedJson value(FractionalSeconds time) {
    return std::round(time.count() * 1000) / 1000;
}
OrderedJson value(Bytes size) {
    return size.count;
}
OrderedJson value(unsigned count) {
    return count;
}
OrderedJson value(double fraction) {
    return std::round(fraction * 10000) / 100;
}
template <typename Figure>
OrderedJson value(const std::optional<Figure>& figure) {
    return figure ? value(*figure) : OrderedJson();
}

OrderedJson nodes_of(const Usage& usage, const accounting::JobRecord& job) {
    // Without cgroups, a node's row knows its largest process, and only Slurm's sum the whole job.
    const bool of_process = !usage.breakdown.empty();
    OrderedJson nodes = OrderedJson::array();
    for (const auto& node : usage.by_node()) {
        nodes.push_back(
            {{"name", node.name},
             {"cpus", value(node.cpus)},
             {"cpu_seconds", value(node.cpu_time)},
             {"cpu_efficiency_percent",
              value(efficiency(node, usage.running_time).without_spare(job.spare_threads, job.cpus).cpu.fraction())},
             {"allocated_memory_bytes", value(node.allocated_memory)},
             {"peak_memory_bytes", of_process ? OrderedJson() : value(node.peak_memory)},
             {"largest_process_bytes", of_process ? value(node.peak_memory) : OrderedJson()},
             {"lost_after_seconds", value(node.measured_time)},
             {"given_back_after_seconds", value(node.held_time)}});
    }
    return nodes;
}

OrderedJson gpus_of(const Usage& usage) {
    OrderedJson gpus = OrderedJson::array();
    for (const auto& node : usage.nodes) {
        for (const auto& gpu : node.gpus) {
            gpus.push_back({{"node", node.name},
                            {"minor", gpu.minor},
                            {"utilization_percent", value(gpu.utilisation)},
                            {"peak_memory_bytes", value(gpu.peak_memory)},
                            {"total_memory_bytes", value(gpu.total_memory)}});
        }
    }
    return gpus;
}

} // namespace

std::string report_json(const JobReport& report, const std::optional<Pool>& pool) {
    const auto& job = report.job;
    const auto& usage = report.usage;
    const auto sum = [&](auto figure) { return value(total(usage, figure)); };
    const auto shares = efficiency(usage).without_spare(job.spare_threads, job.cpus);
    const auto time = usage.running_time ? time_efficiency(*usage.running_time, job.time_limit) : Share{};
    const bool exited = job.start && job.end && WIFEXITED(job.wait_status);
    const OrderedJson json{{"format", report_version},
                           {"job_id", job.display_id},
                           {"raw_job_id", raw(job.id)},
                           {"name", job.name},
                           {"cluster", job.cluster},
                           {"state", name_of(job.state)},
                           {"exit_code", exited ? OrderedJson(WEXITSTATUS(job.wait_status)) : OrderedJson()},
                           {"source", source_names.at(static_cast<std::size_t>(usage.source))},
                           {"cpus", job.cpus},
                           {"running_seconds", value(usage.running_time)},
                           {"suspended_seconds", value(usage.suspended_time)},
                           {"time_limit_seconds", value(job.time_limit)},
                           {"time_efficiency_percent", value(time.fraction())},
                           {"cpu_seconds", sum(&NodeUsage::cpu_time)},
                           {"user_cpu_seconds", sum(&NodeUsage::user_time)},
                           {"system_cpu_seconds", sum(&NodeUsage::system_time)},
                           {"core_wait_seconds", sum(&NodeUsage::core_wait)},
                           {"cpu_efficiency_percent", value(shares.cpu.fraction())},
                           {"user_cpu_efficiency_percent", value(shares.user_cpu.fraction())},
                           {"system_cpu_load_percent", value(shares.system_cpu.fraction())},
                           {"allocated_memory_bytes", sum(&NodeUsage::allocated_memory)},
                           {"peak_memory_bytes", sum(&NodeUsage::peak_memory)},
                           {"peak_memory_bound_bytes", sum(&NodeUsage::peak_memory_bound)},
                           {"memory_efficiency_percent", value(shares.memory.fraction())},
                           {"oom_kills", sum(&NodeUsage::oom_kills)},
                           {"nodes", nodes_of(usage, job)},
                           {"gpus", gpus_of(usage)},
                           {"advice", advise({&report, 1}, pool)}};
    return json.dump(-1, ' ', true, OrderedJson::error_handler_t::replace) + '\n';
}

} // namespace burro
