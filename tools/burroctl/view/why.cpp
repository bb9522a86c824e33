#include "../commands.hpp"
#include "burro/host/users.hpp"
#include "burro/ipc/published.hpp"
#include "burro/monitoring/cluster_state.hpp"
#include "burro/slurm/live_jobs.hpp"
#include "burro/slurm/queue.hpp"
#include "burro/slurm/session.hpp"
#include "why_ended.hpp"

#include <algorithm>
#include <deque>
#include <set>

namespace burro {
namespace {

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

/// Its answers point into the queues that it holds.
class Answerer {
public:
    Answer answer(const JobName& name) {
        const QueuedJob* job = find_job(m_families.emplace_back(slurm::load_family(name.id, m_cluster)), name);
        if (job == nullptr) {
            return answer_from_records(name, m_cluster);
        }
        // The whole queue is read only where it bears on the answer.
        const bool needs_queue = m_cluster.pool_of_partition(job->partition) != nullptr && depends_on_other_jobs(*job);
        if (needs_queue) {
            const Queue& all = (m_state ? *m_state : m_state.emplace()).queue;
            const auto same = std::ranges::find(all, job->id, &QueuedJob::id);
            job = same == all.end() ? job : &*same;
        }
        return {job->is_waiting_array() ? name.text() : job->label, std::string(name_of(job->state)),
                job->state == JobState::pending ? job->reason : "",
                needs_queue ? m_state->explain(*job) : explain_job(*job, nullptr, shown_name)};
    }

private:
    Cluster m_cluster = applied_cluster();
    std::deque<Queue> m_families;
    std::optional<ClusterState> m_state;
};

/// The caller's jobs in the queue, and those that have just ended badly. An array counts once.
std::vector<JobId> own_jobs() {
    slurm::initialise();
    std::set<JobId> families;
    for (const auto& job : slurm::load_job_records_of(current_uid())) {
        if (job.state != JobState::completed && job.state != JobState::cancelled) {
            families.insert(job.family);
        }
    }
    return {families.begin(), families.end()};
}

} // namespace

int run_why(const Strings& jobs, bool json) {
    constexpr std::size_t most_shown = 20;
    std::vector<JobName> names;
    std::ranges::transform(jobs, std::back_inserter(names), [](const auto& job) { return typed_job_name(job); });
    Answerer answerer;
    if (names.size() == 1) {
        print_answer(answerer.answer(names.front()), json);
        return 0;
    }
    const auto own = jobs.empty() ? own_jobs() : std::vector<JobId>{};
    const std::size_t left_out = json ? 0 : own.size() - std::min(own.size(), most_shown);
    for (std::size_t i = 0; i < own.size() - left_out; ++i) {
        names.push_back({own[i]});
    }
    std::vector<Answer> answers;
    std::ranges::transform(names, std::back_inserter(answers), [&](const auto& name) { return answerer.answer(name); });
    print_answers(answers, json);
    if (!json && names.empty()) {
        fmt::print("You have no job in the queue, and none has just failed. `rseff --me` lists your past jobs.\n");
    } else if (left_out > 0) {
        fmt::print("\nYou have {}; `squeue --me` lists them.\n", pluralise(left_out, "more job"));
    }
    return 0;
}

} // namespace burro
