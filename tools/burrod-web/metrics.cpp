// The cgroup_ and nvidia_ series have the names, labels and types that jobstats and its dashboards read.

#include "metrics.hpp"

#include "burro/ipc/event_counter.hpp"
#include "burro/ipc/task_health.hpp"
#include "burro/monitoring/page.hpp"

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include <algorithm>

namespace burro::web {
namespace {

using Labels = std::vector<prometheus::ClientMetric::Label>;
using Value = std::optional<double>;

Value number(std::optional<Bytes> size) {
    return size ? Value(size->count) : std::nullopt;
}

Value number(std::optional<FractionalSeconds> time) {
    return time ? Value(time->count()) : std::nullopt;
}

class Exposition {
public:
    /// What is unknown gets no series. A name that ends in _total is a counter's.
    void add(std::string_view name, std::string_view help, const Labels& labels, Value value, WallTime time = {}) {
        if (!value) {
            return;
        }
        auto family = std::ranges::find(m_families, name, &prometheus::MetricFamily::name);
        if (family == m_families.end()) {
            const auto type =
                name.ends_with("_total") ? prometheus::MetricType::Counter : prometheus::MetricType::Gauge;
            family = m_families.insert(family, {std::string(name), std::string(help), type});
        }
        auto& metric = family->metric.emplace_back();
        metric.label = labels;
        metric.counter.value = metric.gauge.value = *value;
        metric.timestamp_ms = time.time_since_epoch().count();
    }

    [[nodiscard]] std::string text() const { return prometheus::TextSerializer().Serialize(m_families); }

private:
    std::vector<prometheus::MetricFamily> m_families;
};

void add_job(Exposition& out, const JobReading& job, const QueueViewJob* allocation, WallTime time) {
    const Labels id{{"jobid", std::to_string(raw(job.job))}};
    const auto& [used, shared, cache, charged] = job.memory;
    const NodeUsage usage = allocation == nullptr ? job.usage : allocated(job.usage, allocation->size);
    // These carry the time at which they were read, so that their rates are exact.
    out.add("cgroup_cpu_total_seconds", "The job's CPU time.", id, number(usage.cpu_time), time);
    out.add("cgroup_cpu_user_seconds", "The job's CPU time in its own code.", id, number(usage.user_time), time);
    out.add("cgroup_cpu_system_seconds", "The job's CPU time in the kernel.", id, number(usage.system_time), time);
    out.add("burro_job_running_seconds", "How long the job has run, without pauses.", id, job.running_time.count(),
            time);
    out.add("cgroup_cpus", "The job's CPUs on this node.", id, usage.cpus);
    out.add("cgroup_memory_total_bytes", "The job's memory on this node.", id,
            usage.allocated_memory > Bytes{} ? number(usage.allocated_memory) : std::nullopt);
    out.add("cgroup_memory_rss_bytes", "The job's anonymous memory, in RAM or in swap.", id, number(used - shared));
    out.add("cgroup_memory_shmem_bytes", "The job's shared memory.", id, number(shared));
    out.add("cgroup_memory_cache_bytes", "The job's file cache.", id, number(cache));
    out.add("cgroup_memory_used_bytes", "All memory that is charged to the job.", id, number(charged));
    out.add("cgroup_memory_fail_count", "The job's processes killed for lack of memory.", id, usage.oom_kills);
    out.add("cgroup_uid", "The job's owner.", id, raw(job.owner));
    out.add("burro_job_memory_peak_bytes", "The job's peak so far, without file cache.", id, number(usage.peak_memory));
}

void add_gpu(Exposition& out, const GpuStatus& gpu, const std::vector<JobReading>& jobs) {
    Labels labels{{"minor_number", std::to_string(gpu.minor)},
                  {"ordinal", std::to_string(gpu.ordinal)},
                  {"uuid", gpu.uuid},
                  {"name", gpu.model}};
    const auto holder = std::ranges::find(jobs, gpu.holder, &JobReading::job);
    if (holder != jobs.end()) {
        labels.push_back({"jobid", std::to_string(raw(holder->job))});
        labels.push_back({"userid", std::to_string(raw(holder->owner))});
    }
    out.add("nvidia_gpu_duty_cycle", "Percent of the last 15 s in which the GPU was busy.", labels,
            gpu.load ? Value(*gpu.load * 100) : std::nullopt);
    out.add("nvidia_gpu_memory_used_bytes", "The GPU's memory in use.", labels, number(gpu.used));
    out.add("nvidia_gpu_memory_total_bytes", "The GPU's memory.", labels, number(gpu.total));
    out.add("nvidia_gpu_temperature_celsius", "The GPU's temperature.", labels, gpu.celsius);
    out.add("nvidia_gpu_power_usage_milliwatts", "The GPU's power draw.", labels, gpu.milliwatts);
    out.add("nvidia_gpu_jobId", "The job that holds the GPU, or 0.", labels, raw(gpu.holder.value_or(JobId{})));
}

void add_queue_view(Exposition& out, const QueueView& queue_view) {
    for (const auto& [state, amount] : {std::pair{"all", queue_view.node.size}, {"held", queue_view.node.held}}) {
        out.add("burro_node_cpus", "The node's CPUs.", {{"state", state}}, amount.cpus);
        out.add("burro_node_memory_bytes", "The node's memory for jobs.", {{"state", state}}, number(amount.memory));
        out.add("burro_node_gpus", "The node's GPUs.", {{"state", state}}, amount.gpus);
    }
    const auto paused = std::ranges::count(queue_view.running, JobState::suspended, &QueueViewJob::state);

    for (const auto& [state, count] :
         {std::pair<const char*, Value>{"running", std::ssize(queue_view.running) - paused},
          {"paused", paused},
          {"waiting", queue_view.waiting_count()}}) {
        out.add("burro_jobs", "Jobs on the node, or waiting for its pool.", {{"state", state}}, count);
    }
    for (const Card card : {Card::yellow, Card::red}) {
        out.add("burro_cards", "Jobs that have a card.", {{"colour", std::string(name_of(card))}},
                std::ranges::count(queue_view.running, card, &QueueViewJob::card));
    }
    out.add("burro_reboot_timestamp_seconds", "The scheduled reboot.", {},
            queue_view.reboot ? Value(queue_view.reboot->time_since_epoch().count()) : std::nullopt);
}

void add_event_counts(Exposition& out) {
    using Kind = std::pair<const char*, EventCounter>;
    for (const auto& [outcome, counter] :
         {Kind{"requeued", EventCounter::requeued_for_gpu}, {"cancelled", EventCounter::cancelled_for_gpu}}) {
        out.add("burro_gpu_reclaims_total", "External jobs stopped for their GPUs.", {{"outcome", outcome}},
                count_of(counter));
    }
    for (const auto& [request, counter] :
         {Kind{"submit", EventCounter::refused_submission}, {"update", EventCounter::refused_update}}) {
        out.add("burro_refusals_total", "Requests that the policy refused.", {{"request", request}}, count_of(counter));
    }
    for (const auto& [colour, counter] : {Kind{"yellow", EventCounter::yellow_card}, {"red", EventCounter::red_card}}) {
        out.add("burro_cards_given_total", "Cards given to interactive jobs.", {{"colour", colour}}, count_of(counter));
    }
}

void add_tasks(Exposition& out) {
    for (const auto& [daemon, task, last_success, due] : published_task_health()) {
        out.add("burro_task_last_success_timestamp_seconds", "When a daemon's periodic task last succeeded.",
                {{"daemon", daemon}, {"task", task}}, last_success.value_or(Timestamp{}).time_since_epoch().count());
    }
}

} // namespace

std::string metrics_text(const Readings* readings, const QueueView* queue_view) {
    Exposition out;
    out.add("burro_up", "Whether this source of figures answers.", {{"source", "node"}}, readings != nullptr);
    out.add("burro_up", "", {{"source", "slurmctld"}}, queue_view != nullptr);
    add_event_counts(out);
    add_tasks(out);
    std::map<JobId, const QueueViewJob*> allocations;
    if (queue_view != nullptr && !queue_view->node.name.empty()) {
        add_queue_view(out, *queue_view);
        for (const auto& job : queue_view->running) {
            allocations[job.id] = &job;
        }
    }
    if (readings != nullptr) {
        out.add("burro_waiting_summaries", "Ended jobs' summaries that slurmdbd does not have yet.", {},
                readings->waiting_summaries);
        for (const auto& job : readings->jobs) {
            add_job(out, job, allocations[job.job], readings->time);
        }
        for (const auto& gpu : readings->gpus) {
            add_gpu(out, gpu, readings->jobs);
        }
    }
    return out.text();
}

} // namespace burro::web
