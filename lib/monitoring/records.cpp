// How the views' records travel in messages.

#include "burro/ipc/record.hpp"
#include "burro/monitoring/history.hpp"
#include "burro/monitoring/queue_view.hpp"
#include "burro/monitoring/readings.hpp"

namespace burro {

using record::Is;

static auto fields(Is<GpuUsage> auto& it) {
    return std::tie(it.minor, it.utilisation, it.peak_memory, it.total_memory);
}
static auto fields(Is<NodeUsage> auto& it) {
    return std::tie(it.cpus, it.allocated_memory, it.peak_memory, it.cpu_time, it.user_time, it.system_time,
                    it.oom_kills, it.gpus, it.name);
}
static auto fields(Is<Usage> auto& it) {
    return std::tie(it.source, it.running_time, it.suspended_time, it.nodes);
}
static auto fields(Is<History> auto& it) {
    return std::tie(it.usage, it.cpu, it.memory, it.gpu);
}
static auto fields(Is<JobReading> auto& it) {
    return std::tie(it.job, it.owner, it.began, it.running_time, it.usage, it.memory.used, it.memory.shared,
                    it.memory.cache, it.memory.charged);
}
static auto fields(Is<GpuStatus> auto& it) {
    return std::tie(it.minor, it.ordinal, it.uuid, it.model, it.load, it.used, it.total, it.celsius, it.milliwatts,
                    it.holder);
}
static auto fields(Is<Readings> auto& it) {
    return std::tie(it.time, it.jobs, it.gpus, it.waiting_summaries);
}
static auto fields(Is<Resources> auto& it) {
    return std::tie(it.cpus, it.memory, it.gpus);
}
static auto fields(Is<QueueViewJob> auto& it) {
    return std::tie(it.id, it.label, it.name, it.owner, it.user, it.partition, it.is_external, it.state, it.size,
                    it.since, it.ends, it.card, it.wait, it.spare_threads, it.clock_start, it.tasks, it.gpu_indexes);
}
static auto fields(Is<QueueView> auto& it) {
    return std::tie(it.node.name, it.node.size, it.node.held, it.node.outage, it.privacy.jobs, it.privacy.nodes,
                    it.tracks_memory, it.reboot, it.running, it.waiting, it.waiting_counts, it.free, it.cancelled);
}

void to_json(Json& json, const GpuStatus& value) {
    json = record::pack(value);
}

void from_json(const Json& json, GpuStatus& value) {
    record::unpack(json, value);
}

void to_json(Json& json, const Readings& value) {
    json = record::pack(value);
}

void from_json(const Json& json, Readings& value) {
    record::unpack(json, value);
}

void to_json(Json& json, const History& value) {
    json = record::pack(value);
}

void from_json(const Json& json, History& value) {
    record::unpack(json, value);
}

void to_json(Json& json, const QueueView& value) {
    json = record::pack(value);
}

void from_json(const Json& json, QueueView& value) {
    record::unpack(json, value);
}

} // namespace burro
