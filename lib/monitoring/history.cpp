#include "burro/monitoring/history.hpp"

#include "burro/base/error.hpp"
#include "burro/build_info.hpp"
#include "burro/host/process.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace burro {
namespace {

using Json = nlohmann::json;

constexpr long most_points = 60;
/// What an ended run did after its last sample is lost, so that part must be small.
constexpr double least_coverage = 0.95;

struct Window {
    long end;
    long length;
    long step;
    long first; ///< The end of the first step.

    Window(const accounting::JobRecord& run, Timestamp now)
        : end(run.end.value_or(now).time_since_epoch().count()),
          length(std::max(end - run.start.value().time_since_epoch().count(), 1L)),
          step((length + most_points - 1) / most_points), first(end - (length / step - 1) * step) {}
};

/// Joins queries into one, whose series tell by the label "figure" which they answer.
std::string all_of(std::initializer_list<std::pair<const char*, std::string>> queries) {
    Strings parts;
    for (const auto& [figure, query] : queries) {
        parts.push_back(fmt::format(R"(label_replace({}, "figure", "{}", "", ""))", query, figure));
    }
    return join(parts, " or ");
}

Json series_in(const std::string& answer) {
    const Json document = Json::parse(answer, nullptr, false);
    const auto result = Json::json_pointer("/data/result");
    if (!document.is_object() || !document.contains(result)) {
        throw Error("prometheus.url answers, but not as Prometheus does");
    }
    return document[result];
}

std::optional<double> value_of(const Json& sample) {
    const auto value = parse_number<double>(sample.at(1).get<std::string>());
    return value && std::isfinite(*value) && *value >= 0 && *value < 1e18 ? value : std::nullopt;
}

template <typename Item>
Item& item_named(std::vector<Item>& items, std::string Item::* key, const std::string& name) {
    const auto found = std::ranges::find(items, name, key);
    Item& item = found != items.end() ? *found : items.emplace_back();
    item.*key = name;
    return item;
}

void set_figure(NodeUsage& node, const Json& labels, double value) {
    const auto figure = labels.value("figure", "");
    const Bytes bytes{static_cast<std::uint64_t>(value)};
    if (figure.starts_with("gpu")) {
        GpuUsage& gpu = item_named(node.gpus, &GpuUsage::minor, labels.value("minor_number", ""));
        if (figure == "gpu_load") {
            gpu.utilisation = value / 100;
        } else {
            (figure == "gpu_peak" ? gpu.peak_memory : gpu.total_memory) = bytes;
        }
    } else if (figure == "cpus") {
        node.cpus = static_cast<unsigned>(value);
    } else if (figure == "memory") {
        node.allocated_memory = bytes;
    } else if (figure.ends_with("peak")) {
        node.peak_memory = std::max(node.peak_memory.value_or(bytes), bytes);
    } else {
        (figure == "user"     ? node.user_time
         : figure == "system" ? node.system_time
                              : node.cpu_time) = FractionalSeconds(value);
    }
}

std::optional<Usage> usage_in(const Json& all_series, const accounting::JobRecord& run) {
    Usage usage{UsageSource::prometheus, run.running_time, run.suspended_time};
    std::optional<FractionalSeconds> covered;
    for (const auto& series : all_series) {
        const Json& labels = series.at("metric");
        const auto instance = labels.value("instance", "");
        const auto value = value_of(series.at("value"));
        if (value && labels.value("figure", "") == "running") {
            covered = std::max(covered, std::optional(FractionalSeconds(*value)));
        } else if (value) {
            set_figure(item_named(usage.nodes, &NodeUsage::name, instance.substr(0, instance.rfind(':'))), labels,
                       *value);
        }
    }
    if (!run.end && covered) {
        usage.running_time = covered;
    }
    const bool is_whole = total(usage, &NodeUsage::cpu_time) && total(usage, &NodeUsage::cpus) >= run.cpus &&
                          covered.value_or(*usage.running_time) >= *usage.running_time * least_coverage;
    return is_whole ? std::optional(std::move(usage)) : std::nullopt;
}

} // namespace

Strings history_requests(const accounting::JobRecord& run, Timestamp now) {
    const Window window(run, now);
    std::string cluster = run.cluster;
    std::ranges::replace_if(cluster, [](unsigned char each) { return std::isalnum(each) == 0; }, '.');
    // Prometheus adds the cluster's name only if it is set up to.
    const auto job = fmt::format(R"({{cluster=~"{}|",jobid="{}",step="",task=""}})", cluster, raw(run.id));
    const auto over_run = [&](const char* function, const char* metric) {
        return fmt::format("{}_over_time({}{}[{}s])", function, metric, job, window.length);
    };
    const auto used = fmt::format(
        "(cgroup_memory_rss_bytes{0} + cgroup_memory_shmem_bytes{0} or 1 * cgroup_memory_rss_bytes{0})", job);
    const auto totals = all_of({{"cpu", over_run("max", "cgroup_cpu_total_seconds")},
                                {"user", over_run("max", "cgroup_cpu_user_seconds")},
                                {"system", over_run("max", "cgroup_cpu_system_seconds")},
                                {"running", over_run("max", "burro_job_running_seconds")},
                                {"cpus", over_run("max", "cgroup_cpus")},
                                {"memory", over_run("max", "cgroup_memory_total_bytes")},
                                {"peak", over_run("max", "burro_job_memory_peak_bytes")},
                                {"sampled_peak", fmt::format("max_over_time({}[{}s:{}s])", used, window.length,
                                                             std::clamp(window.length / 1000, 1L, 15L))},
                                {"gpu_load", over_run("avg", "nvidia_gpu_duty_cycle")},
                                {"gpu_peak", over_run("max", "nvidia_gpu_memory_used_bytes")},
                                {"gpu_memory", over_run("max", "nvidia_gpu_memory_total_bytes")}});
    // A step may be too short to hold two samples.
    const auto curves = all_of(
        {{"cpu", fmt::format("sum(rate(cgroup_cpu_total_seconds{0}[{1}s]) or irate(cgroup_cpu_total_seconds{0}[5m])) / "
                             "sum(cgroup_cpus{0})",
                             job, window.step)},
         {"memory", fmt::format("sum({}) / sum(cgroup_memory_total_bytes{})", used, job)},
         {"gpu", fmt::format("avg(avg_over_time(nvidia_gpu_duty_cycle{0}[{1}s]) or nvidia_gpu_duty_cycle{0}) / 100",
                             job, window.step)}});
    return {fmt::format("/api/v1/query?time={}&query={}", window.end, totals),
            fmt::format("/api/v1/query_range?start={}&end={}&step={}&query={}", window.first, window.end, window.step,
                        curves)};
}

History history_in(const Strings& answers, const accounting::JobRecord& run, Timestamp now) {
    const Window window(run, now);
    History history{.usage = usage_in(series_in(answers.at(0)), run)};
    for (const auto& series : series_in(answers.at(1))) {
        const auto figure = series.at("metric").value("figure", "");
        History::Curve& curve = figure == "cpu" ? history.cpu : figure == "memory" ? history.memory : history.gpu;
        curve.resize(static_cast<std::size_t>(window.length / window.step));
        for (const auto& sample : series.at("values")) {
            curve.at(static_cast<std::size_t>((sample.at(0).get<long>() - window.first) / window.step)) =
                value_of(sample);
        }
    }
    return history;
}

History fetch_history(const Policy::Prometheus& prometheus, const accounting::JobRecord& run) {
    const Timestamp at = now();
    Strings command{std::string(build_info::libexec_dir) + "/burro-prometheus", prometheus.url, prometheus.token_file};
    std::ranges::move(history_requests(run, at), std::back_inserter(command));
    const auto result = run_process(command, {.timeout = Seconds{30}});
    if (result.status != 0) {
        throw Error("{}", trim(result.err));
    }
    try {
        return history_in(split_list(result.out, '\0'), run, at);
    } catch (const Error&) {
        throw;
    } catch (const std::exception& error) {
        throw Error("Prometheus's answer makes no sense: {}", error.what());
    }
}

} // namespace burro
