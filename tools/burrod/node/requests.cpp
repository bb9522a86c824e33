#include "requests.hpp"

#include "burro/base/error.hpp"
#include "burro/host_limits/cards.hpp"
#include "burro/host_limits/reboot.hpp"
#include "burro/ipc/control_requests.hpp"
#include "burro/ipc/published.hpp"
#include "burro/monitoring/queue_view.hpp"
#include "burro/monitoring/secret.hpp"
#include "burro/report/report.hpp"
#include "burro/slurm/live_jobs.hpp"
#include "burro/slurm/privacy.hpp"
#include "waited_runs.hpp"

#include <algorithm>
#include <set>

#include <sys/stat.h>

namespace burro {
namespace {

std::vector<Measurement> measurements_of(Sampler& sampler, const Spool& spool, Uid caller,
                                         const std::vector<JobId>& ids) {
    const std::set jobs(ids.begin(), ids.end());
    // In this order, a run that moves to the spool meanwhile is not missed.
    auto measurements = sampler.measure([&](const Run& run) { return jobs.contains(run.job); });
    for (auto& measurement : measurements) {
        measurement.stage = Measurement::Stage::open;
    }
    for (const auto& [file, run] : waited_runs()) {
        if (jobs.contains(run.job)) {
            // With no step on this node, it is all there will be if the job has ended.
            const auto stage = run.open_steps > 0 ? Measurement::Stage::open : Measurement::Stage::ended;
            measurements.push_back(waited_measurement(run, stage));
        }
    }
    for (const auto job : jobs) {
        std::ranges::move(spool.find(job), std::back_inserter(measurements));
    }
    slurm::hide_private(measurements, caller);
    return measurements;
}

std::string report_of(Sampler& sampler, Uid caller, std::string_view name, ReportFormat format) {
    // An array's own id stands for all of its tasks, which is more than this node knows.
    auto measurements = sampler.measure([&](const Run& run) { return !run.end && run.display_id() == name; });
    slurm::hide_private(measurements, caller);
    if (measurements.empty()) {
        return {};
    }
    for (auto& job : slurm::load_job_records(measurements.front().job)) {
        if (job.display_id == name && job.is_live() && !spans_nodes(job)) {
            auto usage = with_allocation(std::move(measurements.front().usage), job);
            const JobReport report{std::move(job), std::move(usage)};
            const auto pool = pool_for_reports(report.job.partition);
            return format == ReportFormat::json ? report_json(report, pool) : report_text(report, pool);
        }
    }
    return {};
}

Readings readings_of(Sampler& sampler, Uid caller, const std::vector<JobId>& ids) {
    const std::set wanted(ids.begin(), ids.end());
    Readings readings = sampler.read([&](const Run& run) { return wanted.contains(run.job); });
    const auto is_anothers = [&](const JobReading& job) { return job.owner != caller; };
    if (std::ranges::any_of(readings.jobs, is_anothers) && !slurm::sees_all_jobs(caller)) {
        std::erase_if(readings.jobs, is_anothers);
    }
    std::erase_if(readings.gpus, [&](const GpuStatus& gpu) {
        return std::ranges::count(readings.jobs, gpu.holder, &JobReading::job) == 0;
    });
    return readings;
}

Readings all_readings(Sampler& sampler, const Spool& spool) {
    Readings readings = sampler.read([](const Run&) { return true; });
    readings.waiting_summaries = spool.waiting().size();
    return readings;
}

QueueView own_queue_view(Sampler& sampler) {
    const Cluster cluster = applied_cluster();
    const std::string& here = cluster.here.node;
    QueueView view = cluster.control_port() ? control::ask_primary(control::queue_view, here, Seconds{20})
                                            : load_queue_views(cluster)[here];
    if (const auto reboot = host_limits::published_reboot()) {
        view.reboot = reboot->time;
    }
    for (const auto& record : stored_cards()) {
        if (const auto job = std::ranges::find(view.running, record.job, &QueueViewJob::id);
            job != view.running.end()) {
            job->card = record.card;
        }
    }
    // An admin drains the node before resetting a GPU or reloading the driver.
    sampler.watch_gpus_for(Minutes{view.node.size.gpus > 0 && view.node.outage.empty() ? 5 : 0});
    return view;
}

/// Only root can make a folder in /run, and systemd gives this one to the unit's user.
constexpr Access web_server{"`burrod web`", [](Uid caller) {
                                struct stat folder{};
                                return ::lstat(paths::run_dir("burrod-web").c_str(), &folder) == 0 &&
                                       Uid{folder.st_uid} == caller;
                            }};

} // namespace

// clang-format off
Service cluster_service(Sampler& sampler, const Spool& spool) {
    return {
        {node::measurements,  anyone,     [&](Uid caller, const auto& jobs) { return measurements_of(sampler, spool, caller, jobs); }},
        {node::readings,      anyone,     [&](Uid caller, const auto& jobs) { return readings_of(sampler, caller, jobs); }},
        {node::report,        anyone,     [&](Uid caller, const auto& job) { return report_of(sampler, caller, job.first, job.second); }},
    };
}

Service local_service(Sampler& sampler, const Spool& spool) {
    Service service = cluster_service(sampler, spool);
    service.insert(service.end(), {
        {node::job_cgroups,   root_only,  [&](Uid, Nothing) { return sampler.job_cgroups(); }},
        {node::all_readings,  web_server, [&](Uid, Nothing) { return all_readings(sampler, spool); }},
        {node::queue_view,    web_server, [&](Uid, Nothing) { return own_queue_view(sampler); }},
        {node::metrics_token, web_server, [](Uid, Nothing) { return read_secret(applied_cluster().policy.metrics.token_file); }},
        {node::sees_all_jobs, web_server, [](Uid, Uid viewer) { return slurm::sees_all_jobs(viewer); }},
    });
    return service;
}
// clang-format on

} // namespace burro
