#include "why_ended.hpp"

#include "burro/host/users.hpp"
#include "burro/monitoring/cluster_state.hpp"
#include "burro/report/advice.hpp"
#include "burro/report/lookup.hpp"
#include "burro/slurm/live_jobs.hpp"
#include "output_file.hpp"

#include <sys/wait.h>

#include <algorithm>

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
    if (job.name == "sinter" && (job.state == JobState::completed || job.state == JobState::failed)) {
        return {.summary = "was a session, and ended when its shell or command did, or when its terminal closed",
                .advice = {"`sinter --keep` starts one that outlives its terminal."}};
    }
    if (job.state == JobState::failed && is_launch_failure(job.wait_status)) {
        return {.summary = "could not start, because Slurm could not create its output file",
                .advice = {"Make the folder of -o and -e before you submit the job, or name another."}};
    }
    if (job.state == JobState::failed && job.wait_status != 0) {
        return {(WIFSIGNALED(job.wait_status) ? "failed: it was ended by " : "failed with exit status ") +
                exit_in_words(job.wait_status)};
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

bool has_failed(const JobRecord& job) {
    return job.state != JobState::completed && !job.is_pending() && !job.is_live();
}

void add_output(Answer& answer, const JobRecord& job) {
    // Only its owner opens a path that the job names.
    const auto file = job.uid == current_uid() ? find_output(job) : std::nullopt;
    if (!file) {
        return;
    }
    std::error_code none;
    if (is_launch_failure(job.wait_status)) {
        answer.explanation.details.push_back(
            fmt::format("The file is {}, and {}.", file->native(),
                        exists(file->parent_path(), none)
                            ? "you may not write there"
                            : fmt::format("the folder {} does not exist", file->parent_path().native())));
    } else if (exists(*file, none)) {
        answer.last_lines = last_lines_of(*file);
        answer.explanation.details.push_back(
            fmt::format("Its output is in {}{}", file->native(), answer.last_lines.empty() ? "." : ", and ends with:"));
    }
}

void add_array(Answer& answer, const FoundReports& found) {
    answer.explanation.details.push_back(fmt::format("Its array's tasks: {}.", count_states(found.reports)));
    std::vector<std::uint32_t> failed;
    for (const auto& [job, usage] : found.reports) {
        if (has_failed(job)) {
            failed.insert(failed.end(), job.array_tasks.begin(), job.array_tasks.end());
        }
    }
    if (!failed.empty()) {
        answer.explanation.advice.push_back(
            fmt::format("To run only the tasks that did not complete, submit it again with `--array={}`.",
                        as_ranges(std::move(failed))));
    }
}

} // namespace

std::string as_ranges(std::vector<std::uint32_t> numbers) {
    std::ranges::sort(numbers);
    Strings ranges;
    for (auto first = numbers.begin(); first != numbers.end();) {
        const auto gap = std::adjacent_find(first, numbers.end(), [](auto a, auto b) { return b > a + 1; });
        const auto last = gap == numbers.end() ? gap - 1 : gap;
        ranges.push_back(*first == *last ? std::to_string(*first) : fmt::format("{}-{}", *first, *last));
        first = last + 1;
    }
    return join(ranges, ",");
}

Answer answer_from_records(const JobName& name, const Cluster& cluster) {
    const FoundReports found = find_reports(name);
    // Of an array, a task that went wrong tells more than the others.
    auto report = std::ranges::find_if(found.reports, has_failed, &JobReport::job);
    report = report == found.reports.end() ? found.reports.begin() : report;
    const JobRecord& job = report->job;
    const Pool* pool = cluster.pool_of_partition(job.partition);
    Answer answer{job.display_id, std::string(name_of(job.state)), "", explain_end(job, pool)};
    if (job.state == JobState::timeout || job.state == JobState::out_of_memory) {
        answer.explanation.advice = advise({&*report, 1}, pool != nullptr ? std::optional(*pool) : std::nullopt);
    }
    if (found.is_array()) {
        add_array(answer, found);
    }
    if (has_failed(job) && job.start && job.state != JobState::cancelled) {
        add_output(answer, job);
    }
    return answer;
}

} // namespace burro
