#include "job_requests.hpp"

#include "burro/base/error.hpp"
#include "burro/base/job_name.hpp"
#include "burro/host/log.hpp"
#include "burro/host_limits/reboot.hpp"
#include "burro/ipc/published.hpp"
#include "burro/policy/more_time.hpp"
#include "burro/report/report.hpp"
#include "burro/slurm/accounting.hpp"
#include "burro/slurm/allocation.hpp"
#include "burro/slurm/controller.hpp"
#include "burro/slurm/live_jobs.hpp"
#include "burro/slurm/privacy.hpp"
#include "burro/slurm/queue.hpp"

#include <mutex>

namespace burro {

std::vector<Measurement> measurements_for(Uid caller, MultiNodeSummaries& summaries,
                                          const ByNode<std::vector<JobId>>& jobs) {
    auto measurements = summaries.gather(jobs);
    slurm::hide_private(measurements, caller);
    return measurements;
}

std::string report_for(Uid caller, MultiNodeSummaries& summaries, const ReportRequest& request) {
    const JobName name = typed_job_name(request.first);
    for (auto& job : slurm::load_job_records(name.id)) {
        // An array's own id stands for all of its tasks.
        if (job.display_id != name.text() || !job.is_live() || (job.uid != caller && !slurm::sees_all_jobs(caller))) {
            continue;
        }
        auto nodes = spans_nodes(job) ? slurm::allocation_of(job) : slurm::nodes_of(job);
        ByNode<std::vector<JobId>> lists;
        for (const auto& node : nodes) {
            lists[node.name] = {job.id};
        }
        Parts parts;
        for (const auto& measurement : summaries.gather(lists)) {
            add_part(parts, measurement, job);
        }
        auto usage = join_parts(std::move(nodes), parts, job);
        if (usage.source == UsageSource::cgroup) {
            const auto pool = pool_for_reports(job.partition);
            const JobReport report{std::move(job), std::move(usage)};
            return request.second == ReportFormat::json ? report_json(report, pool) : report_text(report, pool);
        }
    }
    return {};
}

std::string extend_job(const Cluster& cluster, Uid caller, JobId id, Minutes more) {
    // In turn, since two extensions may delay a job where neither alone does.
    static std::mutex turn;
    const std::scoped_lock lock(turn);
    slurm::Slurmctld slurmctld;
    const auto asked = slurmctld.job(id);
    if (!asked || asked->owner != caller || !asked->holds_resources()) {
        throw Error("you have no running job {}", raw(id));
    }
    const Pool* pool = cluster.pool_of_partition(asked->partition);
    if (pool == nullptr) {
        throw Error("in the partition '{}', only an admin can extend a job", asked->partition);
    }
    const Queue queue = slurmctld.queue(cluster);
    const auto job = std::ranges::find(queue, id, &QueuedJob::id);
    if (const auto objection = job == queue.end()
                                   ? "it has ended."
                                   : objection_to_more_time(slurmctld.state_of(*pool, queue), *job, more)) {
        throw Error("job {} cannot have {} more: {}", asked->label, human_duration(more), *objection);
    }
    slurmctld.set_time_limit(id, std::chrono::floor<Minutes>(job->time_limit) + more);
    log("uid {} extended job {} by {}", raw(caller), job->label, human_duration(more));
    return fmt::format("Job {} may now run for {} in all, until {}.", job->label,
                       human_duration(job->time_limit + more), host_limits::local_time(job->ends + more));
}

History history_for(Uid caller, JobId id) {
    // In turn, so that a crowd of callers costs this daemon, slurmdbd and Prometheus no more than one does.
    static std::timed_mutex turn;
    const std::unique_lock lock(turn, Seconds{10});
    if (!lock) {
        throw Error("too many others are asking Prometheus");
    }
    auto runs = id == JobId{} ? std::vector<accounting::JobRecord>{} : accounting::read_job(id);
    std::erase_if(runs, [&](const auto& run) { return run.id != id || !run.start; });
    if (runs.empty() || (runs.back().uid != caller && !slurm::sees_all_jobs(caller))) {
        throw Error("accounting has no run of a job {} that you may see", raw(id));
    }
    return fetch_history(applied_cluster().policy.prometheus, runs.back());
}

} // namespace burro
