#include "answer.hpp"

#include "../commands.hpp"
#include "../json.hpp"
#include "burro/ipc/published.hpp"
#include "burro/monitoring/cluster_state.hpp"
#include "burro/report/advice.hpp"
#include "burro/report/lookup.hpp"
#include "burro/slurm/live_jobs.hpp"
#include "burro/slurm/queue.hpp"

#include <sys/wait.h>

#include <cstring>

namespace burro {
namespace {

using accounting::JobRecord;

Explanation explain_cancellation(const JobRecord& job, const Pool* pool) {
    const auto canceller = job.canceller;
    if (canceller == slurm::local_settings().slurm_user && job.start && pool != nullptr &&
        pool->may_reclaim(job.gpus) && pool->class_of_account(job.account) == UserClass::external) {
        return {.summary = fmt::format(
                    "was cancelled because a member of the project needed its {}, which external jobs only borrow",
                    job.gpus > 0 ? "GPU" : "memory"),
                .advice = {"A batch job without --no-requeue is started again instead."}};
    }
    return {!canceller             ? "was cancelled"
            : canceller == job.uid ? "was cancelled by its owner"
                                   : "was cancelled by " + shown_name(*canceller)};
}

Explanation explain_end(const JobRecord& job, const Pool* pool) {
    if (job.state == JobState::cancelled) {
        return explain_cancellation(job, pool);
    }
    if (job.state == JobState::timeout) {
        return {"was killed when it reached its time limit" +
                (job.time_limit ? " of " + human_duration(*job.time_limit) : "")};
    }
    if (job.state == JobState::out_of_memory) {
        return {"was killed because it ran out of memory" + (job.memory ? "; it had " + slurm_size(*job.memory) : "")};
    }
    if (job.state == JobState::failed && job.wait_status != 0) {
        const int status = job.wait_status;
        return {.summary = WIFSIGNALED(status) ? fmt::format("failed: it was ended by signal {} ({})", WTERMSIG(status),
                                                             ::strsignal(WTERMSIG(status)))
                                               : fmt::format("failed with exit status {}", WEXITSTATUS(status)),
                .details = {"The end of its output may tell why."}};
    }
    static const std::map<JobState, std::string> plain{
        {JobState::completed, "ran to its end, with exit status 0"},
        {JobState::node_fail, "was lost when its node failed or rebooted"},
        {JobState::preempted, "was stopped by Slurm to make room for a job of a higher priority"},
        {JobState::deadline, "could not end before its --deadline"},
        {JobState::requeued, "was stopped and requeued"}};
    const auto found = plain.find(job.state);
    return {found != plain.end() ? found->second : fmt::format("has the state {}", name_of(job.state))};
}

Answer answer_from_records(const JobName& name, const Cluster& cluster) {
    const FoundReports found = find_reports(name);
    // Of an array, a task that went wrong tells more than the others.
    auto report =
        std::ranges::find_if(found.reports, [](const auto& each) { return each.job.state != JobState::completed; });
    report = report == found.reports.end() ? found.reports.begin() : report;
    const JobRecord& job = report->job;
    const Pool* pool = cluster.pool_of_partition(job.partition);
    Answer answer{job.display_id, std::string(name_of(job.state)), "", explain_end(job, pool)};
    if (found.is_array()) {
        answer.explanation.details.push_back(fmt::format("Its array's tasks: {}.", count_states(found.reports)));
    }
    if (job.state == JobState::timeout || job.state == JobState::out_of_memory) {
        answer.explanation.advice = advise({&*report, 1}, pool != nullptr ? std::optional(*pool) : std::nullopt);
    }
    return answer;
}

/// Of an array, the tasks that wait. A task that has no record of its own yet is among those.
const QueuedJob* find_job(const Queue& queue, const JobName& name) {
    const std::string text = name.text();
    const bool is_whole = name.part == JobName::Part::whole;
    const QueuedJob* found = nullptr;
    for (const auto& job : queue) {
        if (job.label == text || (is_whole && job.id == name.id)) {
            return &job;
        }
        found = is_whole && job.label.starts_with(text + '_') && found == nullptr ? &job : found;
    }
    if (name.part != JobName::Part::task || queue.empty()) {
        return found;
    }
    const auto waiting =
        std::ranges::find(queue, slurm::record_of_waiting_task(name.id, name.index).value_or(JobId{}), &QueuedJob::id);
    return waiting == queue.end() ? nullptr : &*waiting;
}

} // namespace

int run_why(const std::string& job, bool json) {
    const JobName name = typed_job_name(job);
    const Cluster cluster = applied_cluster();
    const Queue family = slurm::load_family(name.id, cluster);
    const QueuedJob* queued = find_job(family, name);
    if (queued == nullptr) {
        print_answer(answer_from_records(name, cluster), json);
        return 0;
    }

    // The whole queue is read only where it bears on the answer.
    std::optional<ClusterState> cluster_state;
    if (cluster.pool_of_partition(queued->partition) != nullptr && depends_on_other_jobs(*queued)) {
        const Queue& all = cluster_state.emplace().queue;
        const auto same = std::ranges::find(all, queued->id, &QueuedJob::id);
        queued = same == all.end() ? queued : &*same;
    }
    print_answer({queued->is_waiting_array() ? name.text() : queued->label, std::string(name_of(queued->state)),
                  queued->state == JobState::pending ? queued->reason : "",
                  cluster_state ? cluster_state->explain(*queued) : explain_job(*queued, nullptr, shown_name)},
                 json);
    return 0;
}

} // namespace burro
