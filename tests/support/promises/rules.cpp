#include "rules.hpp"

#include <algorithm>

namespace workload {
namespace {

using namespace std::chrono_literals;

/// Jobs have run for some seconds when they are compared.
constexpr auto margin = 10min;

bool is_members(const Job& job) {
    return !job.is_external();
}

/// The promise by which the job should start.
const char* promise_to(const Job& job, bool has_gpus, bool is_first_of_its_kind, bool is_first_of_all) {
    return !has_gpus                                    ? "P5"
           : job.is_external() || !is_first_of_its_kind ? "P9"
           : job.is_interactive() || !is_first_of_all   ? "P7"
                                                        : "P2";
}

} // namespace

bool Rules::is_within_limits(const Job& job) const {
    const auto is_owners = [&](const Job& each) { return each.user == job.user && each.id != job.id; };
    const Size held = held_by(m_jobs, is_owners) + job.size;
    const Size sessions =
        held_by(m_jobs, [&](const Job& each) { return is_owners(each) && each.is_interactive(); }) + job.size;
    const auto count = std::ranges::count_if(
        m_jobs, [&](const auto& entry) { return entry.second.started && is_owners(entry.second); });
    return (job.user != "member2" || (held.cpus <= limit_of_member2.cpus && held.gpus <= limit_of_member2.gpus)) &&
           (job.user != "guest2" || count < jobs_of_guest2) &&
           (!job.is_interactive() || sessions.cpus <= node_cpus * 3 / 2);
}

std::vector<const Job*> Rules::line() const {
    std::vector<const Job*> jobs;
    for (const auto& [id, job] : m_jobs) {
        if (!job.started && !job.held && !job.deferred && is_within_limits(job)) {
            jobs.push_back(&job);
        }
    }
    std::ranges::sort(jobs, {}, [](const Job* job) { return std::pair(-job->priority, job->family); });
    return jobs;
}

bool Rules::has_cpus(const Job& job) const {
    if (!job.is_interactive()) {
        const auto competes = [&](const Job& each) {
            return job.is_external() ? m_is_weighted || !each.is_interactive() : each.is_member_batch();
        };
        return held_by(m_jobs, competes).cpus + job.size.cpus <= node_cpus;
    }
    if (!m_is_weighted) {
        return std::ranges::any_of(std::array{"interactive", "interactive2"}, [&](const char* layer) {
            return held_by(m_jobs, [&](const Job& each) { return each.partition == layer; }).cpus + job.size.cpus <=
                   node_cpus;
        });
    }
    // Slurm does not show its two layers. Jobs that share no core are all in the first.
    std::bitset<node_cpus> taken;
    for (const auto& [id, each] : m_jobs) {
        taken |= each.is_interactive() ? each.cores : 0;
    }
    const auto count = static_cast<long>(taken.count());
    return count + job.size.cpus <= node_cpus || count == held_by(m_jobs, &Job::is_interactive).cpus;
}

bool Rules::has_memory(const Job& job) const {
    return held_by(m_jobs).memory + job.size.memory <= node_memory &&
           (!job.is_external() || held_by(m_jobs, &Job::is_external).memory + job.size.memory <= node_memory / 2);
}

burro::Seconds Rules::wait_of(const Job& job, const Job* extra) const {
    Jobs left = m_jobs;
    if (extra != nullptr) {
        Job& added = left[extra->id] = *extra;
        added.started = true;
        added.allocated = added.size;
        added.left = added.limit;
    }
    std::erase_if(left, [](const auto& entry) { return !entry.second.started; });
    for (burro::Seconds time{};;) {
        if (held_by(left, &Job::is_member_batch).cpus + job.size.cpus <= node_cpus &&
            held_by(left).memory + job.size.memory <= node_memory && held_by(left).gpus + job.size.gpus <= node_gpus) {
            return time;
        }
        const auto next = std::ranges::min_element(left, {}, [](const auto& entry) { return entry.second.left; });
        time = next->second.left;
        left.erase(next);
    }
}

bool Rules::surely_spares(const Job& job, const Job& member) const {
    const bool shares_nothing = held_by(m_jobs).memory + job.size.memory + member.size.memory <= node_memory &&
                                (job.size.gpus == 0 || member.size.gpus == 0) &&
                                job.is_interactive() != member.is_interactive();
    // A reclaim, or the turns of the gang scheduler, change which job ends when.
    const bool is_plain = !member.is_interactive() &&
                          (member.size.gpus == 0 || held_by(m_jobs, &Job::is_external).gpus == 0) &&
                          std::ranges::none_of(m_jobs, [](const auto& entry) { return entry.second.suspended; });
    Job longer = job;
    longer.limit += margin;
    // Of jobs that end within seconds of each other, any may be the first.
    Job endless = job;
    endless.limit = 9999h;
    const auto wait = is_plain ? wait_of(member, nullptr) : 0s;
    return shares_nothing || (is_plain && (longer.limit <= wait || wait_of(member, &endless) == wait));
}

bool Rules::surely_spares_all_members(const Job& job) const {
    Size waiting;
    bool one_can_start_first = false;
    for (const auto& [id, each] : m_jobs) {
        // An array of the workload has up to three tasks.
        for (int task = 0; !each.started && !each.held && is_members(each) && task < (each.task.empty() ? 1 : 3);
             ++task) {
            waiting = waiting + each.size;
        }
        one_can_start_first |=
            each.started && (each.left < job.limit + margin || (each.is_external() && each.size.gpus > 0));
    }
    // Under time slicing, Slurm lets an external job pass a member's only in a round of its own backfill.
    const bool leaves_enough = held_by(m_jobs).memory + waiting.memory + job.size.memory <= node_memory &&
                               (job.size.gpus == 0 || waiting.gpus == 0);
    return waiting == Size{} || (m_is_weighted && (!one_can_start_first || leaves_enough));
}

std::pair<unsigned, std::string> Rules::due() const {
    std::vector<const Job*> firsts;
    for (const Job* job : line()) {
        const bool is_first = std::ranges::none_of(
            firsts, [&](const Job* each) { return each->is_interactive() == job->is_interactive(); });
        const bool has_gpus = held_by(m_jobs).gpus + job->size.gpus <= node_gpus;
        const bool may_reclaim =
            !job->is_external() && !has_gpus && held_by(m_jobs, is_members).gpus + job->size.gpus <= node_gpus;
        if (has_cpus(*job) && has_memory(*job) && (has_gpus || (may_reclaim && is_first))) {
            const bool is_harmless =
                job->is_external()
                    ? surely_spares_all_members(*job)
                    : std::ranges::all_of(firsts, [&](const Job* first) { return surely_spares(*job, *first); });
            if (is_harmless) {
                return {job->id, promise_to(*job, has_gpus, is_first, firsts.empty())};
            }
        }
        if (is_first && !job->is_external()) {
            firsts.push_back(job);
        }
    }
    return {};
}

bool Rules::delays_first_member(const Job& job) const {
    const auto jobs = line();
    const auto first = std::ranges::find_if(jobs, &Job::is_member_batch);
    if (job.is_interactive() || first == jobs.end() || (*first)->priority <= job.priority ||
        (*first)->family == job.family || ((*first)->size.gpus > 0 && held_by(m_jobs, &Job::is_external).gpus > 0)) {
        return false;
    }
    // Jobs that take turns may run for twice their limits.
    return wait_of(**first, &job) > wait_of(**first, nullptr) * (m_is_weighted ? 1 : 2) + margin;
}

bool Rules::has_claimant() const {
    const Size kept = held_by(m_jobs, [](const Job& job) { return !job.is_external() || job.size.gpus == 0; });
    return std::ranges::any_of(line(), [&](const Job* job) {
        return !job->is_external() && (job->is_interactive() || has_cpus(*job)) &&
               kept.memory + job->size.memory <= node_memory && kept.gpus + job->size.gpus <= node_gpus &&
               held_by(m_jobs).gpus + job->size.gpus > node_gpus;
    });
}

} // namespace workload
