#include "waiting_jobs.hpp"

#include <algorithm>

namespace burro {
namespace {

using Wait = QueuedJob::Wait;

/// The jobs in "afterok:12(unfulfilled),afterany:13_*(unfulfilled)".
std::vector<JobId> jobs_in(std::string_view dependency) {
    std::vector<JobId> ids;
    for (const auto part : split(dependency, ':')) {
        if (const auto id = parse_number<std::uint32_t>(part.substr(0, part.find_first_not_of("0123456789")))) {
            ids.push_back(JobId{*id});
        }
    }
    return ids;
}

} // namespace

WaitingJobs::WaitingJobs(const PoolState& pool_state, const Jobs& line, const Jobs& running) : m_state(pool_state) {
    for (const auto& limit : pool_state.owner_limits) {
        m_limits.emplace(limit.owner, &limit);
    }
    for (const auto* job : line) {
        Entry& entry = entries.emplace_back(Entry{job, std::max(job->array.waiting, 1U), pool_state.now});
        if (job->wait == Wait::dependency) {
            entry.depends_on = jobs_in(job->dependency);
        }
        entry.limits = limits_on(*job);
        if (job->wait == Wait::other || (job->wait == Wait::dependency && entry.depends_on.empty()) ||
            (job->is_at_owner_limit() && entry.limits.empty())) {
            entry.earliest = Timestamp::max();
        } else if (!job->is_ready() && !job->is_at_owner_limit() && job->wait != Wait::array_limit) {
            // Slurm has the last word on the present. But it looks at a job's limits again only once that is first.
            m_changes.push_back(entry.earliest = std::max(job->eligible, pool_state.now + Seconds{1}));
        }
        for (const JobId id : entry.depends_on) {
            m_unfinished[id] = 0;
        }
    }
    for (const auto& job : pool_state.queue) {
        count(job, job.state == JobState::completing ? 0 : static_cast<int>(std::max(job.array.waiting, 1U)));
    }
    // One that is not in sight may never end.
    for (auto& [id, tasks] : m_unfinished) {
        tasks = std::max(tasks, 1);
    }
    for (const auto* job : running) {
        hold(*job);
    }
    std::ranges::transform(pool_state.reservations, std::back_inserter(m_changes), &Reservation::end);
    std::ranges::sort(m_changes);
}

void WaitingJobs::count(const QueuedJob& job, int tasks) {
    for (const JobId id : {job.id, job.array.id == job.id ? JobId{} : job.array.id}) {
        if (const auto found = m_unfinished.find(id); found != m_unfinished.end()) {
            found->second += tasks;
        }
    }
}

std::vector<const OwnerLimit*> WaitingJobs::limits_on(const QueuedJob& job) const {
    std::vector<const OwnerLimit*> limits;
    for (const auto owner : {std::optional(job.owner), std::optional<Uid>()}) {
        for (auto [each, end] = m_limits.equal_range(owner); each != end; ++each) {
            if (each->second->covers(job)) {
                limits.push_back(each->second);
            }
        }
    }
    return limits;
}

void WaitingJobs::hold(const QueuedJob& job) {
    ++m_running_tasks[job.array.id];
    for (const auto* limit : limits_on(job)) {
        Held& held = m_held[{limit, job.owner}];
        held.resources += resources_of(job);
        ++held.jobs;
    }
}

bool WaitingJobs::is_within(const OwnerLimit* limit, const QueuedJob& job) const {
    const auto found = m_held.find({limit, job.owner});
    const Held held = found == m_held.end() ? Held{} : found->second;
    // As in Slurm, a job is not kept back by a limit on what it does not ask for.
    return held.jobs < limit->most_jobs && resources_of(job) - (limit->most - held.resources) == Resources{};
}

bool WaitingJobs::is_eligible(const Entry& entry, Timestamp time) const {
    const QueuedJob& job = *entry.job;
    const auto running = job.array.most_running > 0 ? m_running_tasks.find(job.array.id) : m_running_tasks.end();
    return entry.tasks > 0 && entry.earliest <= time &&
           (running == m_running_tasks.end() || running->second < job.array.most_running) &&
           m_state.reserved_cpus(job, time) + job.cpus <= m_state.pool.machine.cpus &&
           std::ranges::all_of(entry.limits, [&](const OwnerLimit* limit) { return is_within(limit, job); }) &&
           std::ranges::all_of(entry.depends_on, [&](JobId id) { return m_unfinished.at(id) <= 0; });
}

void WaitingJobs::note_start(Entry& entry) {
    --entry.tasks;
    hold(*entry.job);
}

void WaitingJobs::note_end(const QueuedJob& job) {
    count(job, -1);
    --m_running_tasks[job.array.id];
    for (const auto* limit : limits_on(job)) {
        Held& held = m_held[{limit, job.owner}];
        held = {held.resources - resources_of(job), held.jobs - 1};
    }
}

Timestamp WaitingJobs::next_change(Timestamp time) const {
    const auto next = std::ranges::upper_bound(m_changes, time);
    return next == m_changes.end() ? Timestamp::max() : *next;
}

} // namespace burro
