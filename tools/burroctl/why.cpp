#include "why.hpp"

#include "burro/report/advice.hpp"
#include "burro/report/lookup.hpp"
#include "burro/slurm/canceller.hpp"
#include "burro/slurm/live_jobs.hpp"
#include "burro/view/survey.hpp"
#include "commands.hpp"
#include "view_json.hpp"

#include <sys/wait.h>

#include <cstring>

namespace burro {
namespace {

using accounting::JobRecord;

std::string wrapped(const std::string& sentence) {
    constexpr std::size_t width = 100;
    const std::string safe = printable(sentence);
    std::string text;
    std::size_t line_start = 0;
    bool in_command = false;
    for (const auto word : split(safe, ' ')) {
        // A command stays on one line, so that it can be copied.
        const bool breaks = !in_command && text.size() - line_start + word.size() >= width;
        text += text.empty() ? "" : breaks ? "\n" : " ";
        line_start = breaks ? text.size() : line_start;
        text += word;
        in_command ^= std::ranges::count(word, '`') % 2 == 1;
    }
    return text + '\n';
}

Explanation explain_cancellation(const JobRecord& job, const Pool* pool) {
    std::optional<Uid> canceller;
    try {
        canceller = accounting::find_canceller(job);
    } catch (const Error&) { // NOLINT(bugprone-empty-catch): the rest is still worth telling
    }
    if (canceller == slurm::local_settings().slurm_user && job.start && job.gpus > 0 && pool != nullptr &&
        pool->class_of_account(job.account) == UserClass::external) {
        return {.summary =
                    "was cancelled because a member of the project needed its GPU, which external jobs only borrow",
                .advice = {"A batch job without --no-requeue is started again instead."}};
    }
    return {!canceller             ? "was cancelled"
            : canceller == job.uid ? "was cancelled by its owner"
                                   : "was cancelled by " + shown_name(*canceller)};
}

Explanation explain_end(const JobRecord& job, const Pool* pool) {
    if (job.state == "CANCELLED") {
        return explain_cancellation(job, pool);
    }
    if (job.state == "TIMEOUT") {
        return {"was killed when it reached its time limit" + (job.time_limit ? " of " + spoken(*job.time_limit) : "")};
    }
    if (job.state == "OUT_OF_MEMORY") {
        return {"was killed because it ran out of memory" + (job.memory ? "; it had " + slurm_size(*job.memory) : "")};
    }
    if (job.state == "FAILED" && job.wait_status != 0) {
        const int status = job.wait_status;
        return {.summary = WIFSIGNALED(status) ? fmt::format("failed: it was ended by signal {} ({})", WTERMSIG(status),
                                                             ::strsignal(WTERMSIG(status)))
                                               : fmt::format("failed with exit status {}", WEXITSTATUS(status)),
                .details = {"The end of its output may tell why."}};
    }
    static const std::map<std::string, std::string> plain{
        {"COMPLETED", "ran to its end, with exit status 0"},
        {"NODE_FAIL", "was lost when its node failed or rebooted"},
        {"PREEMPTED", "was stopped by Slurm to make room for a job of a higher priority"},
        {"DEADLINE", "could not end before its --deadline"},
        {"REQUEUED", "was stopped and requeued"}};
    const auto found = plain.find(job.state);
    return {found != plain.end() ? found->second : "has the state " + job.state};
}

Answer answer_from_records(const JobName& name, const Cluster& cluster) {
    const FoundReports found = find_reports(name);
    // Of an array, a task that went wrong tells more than the others.
    auto report = std::ranges::find_if(found.reports, [](const auto& each) { return each.job.state != "COMPLETED"; });
    report = report == found.reports.end() ? found.reports.begin() : report;
    const JobRecord& job = report->job;
    const Pool* pool = cluster.pool_of_partition(job.partition);
    Answer answer{job.display_id, job.state, "", explain_end(job, pool)};
    if (found.is_array()) {
        answer.explanation.details.push_back(fmt::format("Its array's tasks: {}.", count_states(found.reports)));
    }
    if (job.state == "TIMEOUT" || job.state == "OUT_OF_MEMORY") {
        answer.explanation.advice = advise({&*report, 1}, pool != nullptr ? std::optional(*pool) : std::nullopt);
    }
    return answer;
}

/// Of an array, the tasks that wait. A task that has no record of its own yet is among those.
const QueuedJob* find_job(const Queue& queue, const JobName& name) {
    const std::string array = std::to_string(raw(name.number));
    const bool is_whole = name.text == array;
    const QueuedJob* found = nullptr;
    for (const auto& job : queue) {
        if (job.label == name.text || (is_whole && job.id == name.number)) {
            return &job;
        }
        found = is_whole && job.label.starts_with(array + '_') && found == nullptr ? &job : found;
    }
    if (found != nullptr || is_whole) {
        return found;
    }
    const FoundReports records = find_reports(name);
    const JobRecord& record = records.reports.front().job;
    const auto waiting = record.end ? queue.end() : std::ranges::find(queue, record.id, &QueuedJob::id);
    return waiting == queue.end() ? nullptr : &*waiting;
}

} // namespace

void print_answer(const Answer& answer, bool json) {
    const auto& [summary, details, advice, in_the_way] = answer.explanation;
    const std::string headline = fmt::format("{} {}.", answer.job.empty() ? "This job" : "Job " + answer.job, summary);
    if (json) {
        Strings labels;
        std::ranges::transform(in_the_way, std::back_inserter(labels), &QueuedJob::label);
        const auto or_null = [](const std::string& text) { return text.empty() ? Document() : Document(text); };
        fmt::print("{}", printed({{"job", or_null(answer.job)},
                                  {"state", answer.state},
                                  {"reason", or_null(answer.reason)},
                                  {"summary", headline},
                                  {"details", details},
                                  {"advice", advice},
                                  {"in_the_way", labels}}));
        return;
    }
    std::string text = wrapped(headline);
    for (const Strings* paragraph : {&details, &advice}) {
        text += paragraph->empty() ? "" : "\n";
        for (const auto& sentence : *paragraph) {
            text += wrapped(sentence);
        }
    }
    fmt::print("{}", text);
}

int run_why(const std::string& job, bool json) {
    const JobName name = JobName::parse(job);
    const Survey survey;
    const QueuedJob* queued = find_job(survey.queue, name);
    print_answer(queued == nullptr
                     ? answer_from_records(name, survey.cluster)
                     : Answer{queued->is_waiting_array ? name.text : queued->label, std::string(name_of(queued->state)),
                              queued->state == QueuedJob::State::pending ? queued->reason : "",
                              survey.explain(*queued)},
                 json);
    return 0;
}

} // namespace burro
