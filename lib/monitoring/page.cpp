#include "burro/monitoring/page.hpp"

#include <algorithm>

namespace burro {
namespace {

/// Readings further apart leave a gap in the plots.
constexpr auto longest_interval = Minutes{2};

std::optional<double> mean_load(const std::vector<GpuStatus>& gpus, std::optional<JobId> holder) {
    Share load;
    for (const auto& gpu : gpus) {
        if (gpu.load && (!holder || gpu.holder == holder)) {
            load += {*gpu.load, 1};
        }
    }
    return load.fraction();
}

std::optional<double> part(std::optional<Bytes> used, std::optional<Bytes> whole) {
    return used && whole ? Share{static_cast<double>(used->count), static_cast<double>(whole->count)}.fraction()
                         : std::nullopt;
}

/// Nothing unless both are of one run.
std::optional<FractionalSeconds> cpu_time_between(const JobReading& before, const JobReading& after) {
    if (before.began != after.began || !before.usage.cpu_time || !after.usage.cpu_time) {
        return std::nullopt;
    }
    return std::max(*after.usage.cpu_time - *before.usage.cpu_time, FractionalSeconds{});
}

} // namespace

NodeUsage allocated(NodeUsage usage, const Resources& allocation) {
    usage.cpus = usage.cpus.value_or(allocation.cpus);
    usage.allocated_memory = usage.allocated_memory.value_or(allocation.memory);
    return usage;
}

Efficiency efficiency(const JobReading& reading, const Resources& allocation) {
    return efficiency(allocated(reading.usage, allocation), reading.running_time);
}

void Page::Trace::add(WallTime from, WallTime until, std::optional<double> value) {
    now = value;
    if (value && until - from < longest_interval) {
        plot.add(from, until, *value);
    }
}

void Page::lose_touch(std::string source) {
    m_silent_source = std::move(source);
    m_queue_view.privacy.jobs = true;
}

void Page::set(QueueView queue_view, WallTime when, Seconds period) {
    m_period = period;
    m_silent_source.clear();
    m_queue_view = std::move(queue_view);
    m_queue_time = when;
    m_running.clear();
    for (std::size_t i = 0; i < m_queue_view.running.size(); ++i) {
        m_running[m_queue_view.running[i].id] = i;
    }
}

void Page::follow(TracedJob& job, const JobReading& reading, const Readings& readings) {
    static const QueueViewJob unknown;
    const auto known = m_running.find(reading.job);
    const QueueViewJob& entry = known == m_running.end() ? unknown : m_queue_view.running[known->second];
    const NodeUsage usage = allocated(reading.usage, entry.size);
    const FractionalSeconds ran = reading.running_time - job.last.running_time;
    const auto used = cpu_time_between(job.last, reading);
    // A job that was paused nearly all the while has no efficiency to tell.
    const bool has_run = used && ran > (readings.time - m_time) / 10;
    const Efficiency lately{.cpu = has_run ? Share{used->count(), ran.count() * *usage.cpus} : Share{}};
    job.traces.cpu.add(m_time, readings.time,
                       lately.without_spare(entry.spare_threads, entry.size.cpus).cpu.fraction());
    job.traces.memory.add(m_time, readings.time, part(reading.memory.used, usage.allocated_memory));
    job.traces.gpu.add(m_time, readings.time, mean_load(readings.gpus, reading.job));
    job.last = reading;
}

void Page::add(Readings readings) {
    std::map<JobId, TracedJob> jobs;
    FractionalSeconds cpu_time{};
    Bytes memory;
    for (const auto& reading : readings.jobs) {
        TracedJob& job = jobs[reading.job];
        if (const auto known = m_jobs.find(reading.job);
            known != m_jobs.end() && known->second.last.began == reading.began) {
            job = std::move(known->second);
        }
        cpu_time += cpu_time_between(job.last, reading).value_or(FractionalSeconds{});
        memory += reading.memory.used;
        follow(job, reading, readings);
    }
    m_jobs = std::move(jobs);

    // Without cgroups there are jobs but no readings, and their use is unknown.
    const bool is_known = m_time != WallTime{} && (!m_jobs.empty() || m_queue_view.running.empty());
    const Share cpu{cpu_time.count(), FractionalSeconds(readings.time - m_time).count() * m_queue_view.node.size.cpus};
    m_machine.cpu.add(m_time, readings.time, is_known ? cpu.fraction() : std::nullopt);
    m_machine.memory.add(m_time, readings.time, is_known ? part(memory, m_queue_view.node.size.memory) : std::nullopt);
    m_machine.gpu.add(m_time, readings.time, mean_load(readings.gpus, std::nullopt));
    for (const auto& gpu : readings.gpus) {
        m_gpu_loads[gpu.minor].add(m_time, readings.time, gpu.load);
    }
    m_gpus_seen = std::move(readings.gpus);
    m_time = readings.time;
}

bool Page::hides_from(const Viewer& viewer) const {
    return !viewer.sees_all && (m_queue_view.privacy.jobs || m_queue_view.privacy.nodes);
}

} // namespace burro
