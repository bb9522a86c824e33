// All that a viewer gets to see passes through here. tools/burrod-web/page/page.js has the types.

#include "burro/monitoring/page.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace burro {
namespace {

using Json = nlohmann::json;

Json percent(std::optional<double> share) {
    return share ? Json(std::lround(*share * 100)) : Json();
}

template <typename Time>
long seconds(Time time) {
    return std::chrono::floor<Seconds>(time).time_since_epoch().count();
}

Json mib(std::optional<Bytes> size) {
    return size ? Json(size->mib()) : Json();
}

/// Two hexadecimal digits a step: percent, or ff for a gap.
std::string digits_of(const Plot& plot) {
    constexpr std::string_view hex = "0123456789abcdef";
    std::string digits;
    for (const auto mean : plot.means()) {
        const auto value = static_cast<std::size_t>(mean ? std::clamp(std::lround(*mean * 100), 0L, 254L) : 255);
        digits += {hex[value / 16], hex[value % 16]};
    }
    return digits;
}

Json json_of(const Page::Trace& trace, Share overall = {}) {
    return {{"now", percent(trace.now)},
            {"overall", percent(overall.fraction())},
            {"start", seconds(trace.plot.start())},
            {"step", trace.plot.step().count()},
            {"plot", digits_of(trace.plot)}};
}

Json json_of(const Resources& resources) {
    return {{"cpus", resources.cpus}, {"mib", resources.memory.mib()}, {"gpus", resources.gpus}};
}

Json json_of(const QueueViewJob& job) {
    return {{"id", job.label},
            {"name", job.name},
            {"uid", raw(job.owner)},
            {"user", job.user},
            {"partition", job.partition},
            {"external", job.is_external},
            {"paused", job.state == JobState::suspended},
            {"size", json_of(job.size)},
            {"since", seconds(job.since)},
            {"ends", seconds(job.ends)},
            {"card", name_of(job.card)},
            {"wait", job.wait},
            {"clock_start", seconds(std::max(job.clock_start, job.since))},
            {"tasks", job.tasks}};
}

Json json_of(const GpuStatus& gpu, const Page::Trace& load) {
    return {{"number", gpu.minor},
            {"model", gpu.model},
            {"used_mib", mib(gpu.used)},
            {"total_mib", mib(gpu.total)},
            {"celsius", gpu.celsius ? Json(*gpu.celsius) : Json()},
            {"watts", gpu.milliwatts ? Json(*gpu.milliwatts / 1000) : Json()},
            {"load", json_of(load)}};
}

} // namespace

class Page::ViewerFilter {
public:
    ViewerFilter(const Page& page, const Viewer& viewer)
        : m_page(page), m_queue_view(page.m_queue_view), m_viewer(viewer.uid),
          m_sees_jobs(viewer.sees_all || !m_queue_view.privacy.jobs),
          m_sees_node(viewer.sees_all || !m_queue_view.privacy.nodes) {}

    [[nodiscard]] Json all() const {
        std::size_t waiting_count = 0;
        for (const auto& [owner, count] : m_queue_view.waiting_counts) {
            waiting_count += may_see(owner) ? count : 0;
        }
        return {{"time", seconds(m_page.m_time)},
                {"queue_time", seconds(m_page.m_queue_time)},
                {"period", m_page.m_period.count()},
                {"silent", m_page.m_silent_source},
                {"name", m_queue_view.node.name},
                {"private", !m_sees_jobs},
                {"tracks_memory", m_queue_view.tracks_memory},
                {"reboot", m_queue_view.reboot ? Json(seconds(*m_queue_view.reboot)) : Json()},
                {"node", m_sees_node && !m_queue_view.node.name.empty() ? node() : Json()},
                {"cards", gpus()},
                {"running", running()},
                {"waiting", visible(m_queue_view.waiting)},
                {"cancelled", visible(m_queue_view.cancelled)},
                {"waiting_count", waiting_count}};
    }

private:
    [[nodiscard]] bool may_see(Uid owner) const { return m_sees_jobs || owner == m_viewer; }

    [[nodiscard]] Json visible(const std::vector<QueueViewJob>& jobs) const {
        Json list = Json::array();
        for (const auto& job : jobs) {
            if (may_see(job.owner)) {
                list.push_back(json_of(job));
            }
        }
        return list;
    }

    /// Without cgroups the node does not know it, but Slurm does. It counts the GPUs in the order of their devices.
    [[nodiscard]] const QueueViewJob* holder_of(const GpuStatus& gpu) const {
        const auto index = static_cast<unsigned>(
            std::ranges::count_if(m_page.m_gpus_seen, [&](const GpuStatus& other) { return other.minor < gpu.minor; }));
        const auto holder = std::ranges::find_if(m_queue_view.running, [&](const QueueViewJob& job) {
            return gpu.holder ? job.id == gpu.holder
                              : !m_page.m_jobs.contains(job.id) && std::ranges::count(job.gpu_indexes, index) > 0;
        });
        return holder == m_queue_view.running.end() ? nullptr : &*holder;
    }

    [[nodiscard]] const TracedJob& figures_of(JobId id) const {
        static const TracedJob unmeasured;
        const auto found = m_page.m_jobs.find(id);
        return found == m_page.m_jobs.end() ? unmeasured : found->second;
    }

    [[nodiscard]] Json node() const {
        // Less one's own jobs, the machine's use would be that of the others.
        const Traces use = m_sees_jobs ? m_page.m_machine : Traces{};
        return {{"size", json_of(m_queue_view.node.size)},
                {"held", json_of(m_queue_view.node.held)},
                {"free", json_of(m_queue_view.free.value_or(m_queue_view.node.size - m_queue_view.node.held))},
                {"outage", m_queue_view.node.outage},
                {"cpu", json_of(use.cpu)},
                {"memory", json_of(use.memory)},
                {"gpu", json_of(use.gpu)}};
    }

    [[nodiscard]] Json gpus() const {
        Json list = Json::array();
        for (const auto& gpu : m_page.m_gpus_seen) {
            const QueueViewJob* holder = holder_of(gpu);
            const bool shows_holder = holder != nullptr && may_see(holder->owner);
            if (!shows_holder && !(m_sees_jobs && m_sees_node)) {
                continue;
            }
            Trace load = m_page.m_gpu_loads.at(gpu.minor);
            // A card's past is that of earlier jobs too.
            if (!m_sees_jobs) {
                load.plot = holder->size.gpus == 1 ? figures_of(holder->id).traces.gpu.plot : Plot{};
            }
            Json& entry = list.emplace_back(json_of(gpu, load));
            entry["held"] = gpu.holder || holder != nullptr;
            entry["holder"] = shows_holder ? json_of(*holder) : Json();
        }
        return list;
    }

    [[nodiscard]] Json running() const {
        Json list = Json::array();
        for (const auto& job : m_queue_view.running) {
            if (may_see(job.owner)) {
                const auto& [last, traces] = figures_of(job.id);
                const Efficiency overall = efficiency(last, job.size).without_spare(job.spare_threads, job.size.cpus);
                Json& entry = list.emplace_back(json_of(job));
                // The shares are of what it holds on this node.
                const NodeUsage here = allocated(last.usage, job.size);
                const unsigned gpus = here.gpus.empty() ? job.size.gpus : static_cast<unsigned>(here.gpus.size());
                entry["size"] = json_of(Resources{*here.cpus, *here.allocated_memory, gpus});
                entry["measured"] = m_page.m_jobs.contains(job.id);
                entry["cpu"] = json_of(traces.cpu, overall.cpu);
                entry["memory"] = json_of(traces.memory, overall.memory);
                entry["gpu"] = job.size.gpus > 0 ? json_of(traces.gpu, overall.gpu) : Json();
            }
        }
        return list;
    }

    const Page& m_page;
    const QueueView& m_queue_view;
    std::optional<Uid> m_viewer;
    bool m_sees_jobs;
    bool m_sees_node;
};

std::string Page::json(const Viewer& viewer) const {
    return ViewerFilter(*this, viewer).all().dump(-1, ' ', false, Json::error_handler_t::replace);
}

} // namespace burro
