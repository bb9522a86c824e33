#include "view_requests.hpp"

#include "burro/host_limits/cards.hpp"
#include "burro/host_limits/reboot.hpp"
#include "burro/ipc/control_client.hpp"
#include "burro/ipc/published.hpp"
#include "burro/monitoring/node_requests.hpp"
#include "burro/monitoring/queue_view.hpp"
#include "burro/monitoring/secret.hpp"
#include "burro/slurm/privacy.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <set>
#include <span>

namespace burro {
namespace {

std::string board_for_web(Sampler& sampler) {
    const Cluster cluster = applied_cluster();
    const std::string& here = cluster.here.node;
    QueueView queue_view =
        cluster.control_port()
            ? decode_queue_view(control::ask_primary(fmt::format("{} {}", control::queue_view, here), Seconds{20}))
            : load_queue_views(cluster)[here];
    if (const auto reboot = host_limits::published_reboot()) {
        queue_view.reboot = reboot->time;
    }
    for (const auto& record : host_limits::stored_cards()) {
        if (const auto job = std::ranges::find(queue_view.running, record.job, &QueueViewJob::id);
            job != queue_view.running.end()) {
            job->card = record.card;
        }
    }
    if (queue_view.node.size.gpus > 0) {
        sampler.watch_gpus_for(Minutes{5});
    }
    return encode_queue_view(queue_view);
}

/// Only root can make a folder in /run, and systemd gives this one to the unit's user.
bool is_web(Uid caller) {
    struct stat folder{};
    return ::lstat(node_request::web_folder, &folder) == 0 && Uid{folder.st_uid} == caller;
}

} // namespace

std::optional<std::string> answer_readings(Sampler& sampler, Uid caller, const std::string& request) {
    const auto words = split(request, ' ');
    if (words.front() != node_request::readings) {
        return std::nullopt;
    }
    std::set<JobId> wanted;
    for (const auto id : std::span(words).subspan(1)) {
        wanted.insert(JobId{parse_number<std::uint32_t>(id).value_or(0)});
    }
    Readings readings = sampler.read([&](const Run& run) { return wanted.contains(run.job); });
    const auto is_anothers = [&](const JobReading& job) { return job.owner != caller; };
    if (std::ranges::any_of(readings.jobs, is_anothers) && !slurm::sees_all_jobs(caller)) {
        std::erase_if(readings.jobs, is_anothers);
    }
    std::erase_if(readings.gpus, [&](const GpuStatus& gpu) {
        return std::ranges::count(readings.jobs, gpu.holder, &JobReading::job) == 0;
    });
    return encode_readings(readings);
}

std::optional<std::string> answer_web(Sampler& sampler, const Spool& spool, Uid caller, const std::string& request) {
    if (!is_web(caller)) {
        return std::nullopt;
    }
    const auto words = split(request, ' ');
    if (request == node_request::all_readings) {
        Readings readings = sampler.read([](const Run&) { return true; });
        readings.waiting_summaries = spool.waiting().size();
        return encode_readings(readings);
    }
    if (request == node_request::queue_view) {
        return board_for_web(sampler);
    }
    if (request == node_request::metrics_token) {
        return read_secret(applied_cluster().policy.metrics.token_file);
    }
    if (words.front() == node_request::sees_all) {
        const auto viewer = parse_number<std::uint32_t>(words.back());
        return viewer && slurm::sees_all_jobs(Uid{*viewer}) ? "yes" : "";
    }
    return std::nullopt;
}

} // namespace burro
