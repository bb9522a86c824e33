#include "multi_node_summaries.hpp"

#include "burro/host/log.hpp"
#include "burro/measure/node_client.hpp"
#include "burro/slurm/allocation.hpp"
#include "burro/slurm/live_jobs.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace burro {
namespace {

using namespace std::chrono_literals;
using accounting::JobRecord;
using Stage = Measurement::Stage;

/// A node that runs a job sends its figures at least once a minute.
constexpr auto silence = 3min;
/// Covers KillWait and Slurm's wait for steps that will not die. A part that comes later is still added.
constexpr auto longest_ending = 2min;

/// A job may have given a node back before its allocation was noted.
std::vector<NodeUsage> with_all_nodes(const std::vector<NodeUsage>& noted, const JobRecord& run) {
    auto nodes = slurm::nodes_of(run);
    auto next = noted.begin();
    for (auto& node : nodes) {
        if (const auto found = std::ranges::find(next, noted.end(), node.name, &NodeUsage::name);
            found != noted.end()) {
            node = *found;
            next = found + 1;
        }
    }
    return nodes;
}

} // namespace

void MultiNodeSummaries::add(const std::vector<Measurement>& parts) {
    const std::scoped_lock lock(m_mutex);
    for (const auto& part : parts) {
        auto& job = m_jobs[part.job];
        const auto [place, is_new] = job.parts.try_emplace({part.usage.nodes.front().name, part.began}, part);
        if (part.stage <= place->second.stage) {
            place->second = part;
        }
        job.wants_allocation |= is_new && part.stage == Stage::open;
        job.last_heard = Clock::now();
        job.due = part.stage == Stage::ended ? job.last_heard : job.last_heard + silence;
    }
}

std::vector<Measurement> MultiNodeSummaries::gather(const ByNode<std::vector<JobId>>& jobs) {
    ByNode<std::string> requests;
    for (const auto& [name, list] : jobs) {
        requests[name] = node::measurements.request(list);
    }
    std::vector<Measurement> found;
    std::set<std::tuple<JobId, std::string, Timestamp>> known;
    for (const auto& entry : m_broker.ask(Uid::root, requests)) {
        try_or_log(entry.first, [&] {
            for (auto& part : on_node(node::measurements.result(entry.second), entry.first)) {
                known.emplace(part.job, entry.first, part.began);
                found.push_back(std::move(part));
            }
        });
    }

    const std::scoped_lock lock(m_mutex);
    for (const auto& [node, list] : jobs) {
        for (const JobId id : list) {
            const auto job = m_jobs.find(id);
            if (job == m_jobs.end()) {
                continue;
            }
            const auto& parts = job->second.parts;
            for (auto at = parts.lower_bound({node, {}}); at != parts.end() && at->first.first == node; ++at) {
                if (known.emplace(job->first, node, at->first.second).second) {
                    auto& part = found.emplace_back(at->second);
                    part.stage = part.stage == Stage::open ? Stage::lost : part.stage;
                }
            }
        }
    }
    return found;
}

void MultiNodeSummaries::note_allocations() {
    std::vector<JobId> wanting;
    std::unique_lock lock(m_mutex);
    for (auto& [id, job] : m_jobs) {
        if (std::exchange(job.wants_allocation, false)) {
            wanting.push_back(id);
        }
    }
    lock.unlock();
    for (const auto id : wanting) {
        for (const auto& run : slurm::load_job_records(id)) {
            if (run.id == id && run.start && run.is_live()) {
                auto allocation = slurm::allocation_of(run);
                const std::scoped_lock relock(m_mutex);
                m_jobs.at(id).allocations.try_emplace(*run.start, std::move(allocation));
            }
        }
    }
}

std::map<JobId, MultiNodeSummaries::PartsOfJob> MultiNodeSummaries::due_jobs() {
    const auto present = Clock::now();
    const std::scoped_lock lock(m_mutex);
    std::erase_if(m_jobs, [&](const auto& entry) { return present - entry.second.last_heard > longest_wait; });
    std::map<JobId, PartsOfJob> due;
    for (auto& [id, job] : m_jobs) {
        if (job.due <= present) {
            job.due = present + std::min<Clock::duration>((present - job.last_heard) / 4, silence);
            due.emplace(id, job);
        }
    }
    return due;
}

bool MultiNodeSummaries::summarise(const JobRecord& run, const PartsOfJob& job,
                                   const std::vector<Measurement>& measurements, accounting::SummaryWriter& writer) {
    Parts parts;
    for (const auto& measurement : measurements) {
        add_part(parts, measurement, run);
    }
    for (auto& [node, part] : parts) {
        if (part.stage == Stage::open && run.admin_comment.empty() && now() < run.end.value() + longest_ending) {
            return false;
        }
        part.stage = part.stage == Stage::open ? Stage::lost : part.stage;
    }
    const auto noted = job.allocations.find(run.start.value());
    auto allocation = noted != job.allocations.end() ? with_all_nodes(noted->second, run) : slurm::allocation_of(run);
    const auto plan = plan_joint_summary(join_parts(std::move(allocation), parts, run), run);
    if (plan.action == SummaryPlan::Action::write) {
        writer.write(run, plan.comment);
    }
    return true;
}

void MultiNodeSummaries::forget(const JobRecord& run, const accounting::RecordedRuns& runs) {
    const std::scoped_lock lock(m_mutex);
    auto& job = m_jobs.at(run.id);
    std::erase_if(job.parts, [&](const auto& entry) { return runs.find(entry.second) == &run; });
    job.allocations.erase(run.start.value());
}

void MultiNodeSummaries::make_pass() {
    try_or_log("nodes' allocations", [&] { note_allocations(); });
    const auto jobs = due_jobs();
    if (jobs.empty()) {
        return;
    }
    std::vector<JobId> ids;
    std::ranges::transform(jobs, std::back_inserter(ids), [](const auto& entry) { return entry.first; });
    const accounting::RecordedRuns runs(ids);

    std::map<const JobRecord*, std::vector<Measurement>> ended;
    for (const auto& [id, job] : jobs) {
        for (const auto& [key, part] : job.parts) {
            if (const auto* run = runs.find(part); run != nullptr && takes_summary(*run)) {
                // Once there is a summary, the nodes that it lacks speak for themselves.
                if (auto& parts = ended[run]; !run->admin_comment.empty()) {
                    parts.push_back(part);
                }
            }
        }
    }
    ByNode<std::vector<JobId>> lists;
    for (const auto& [run, parts] : ended) {
        for (const auto& node : run->admin_comment.empty() ? slurm::nodes_of(*run) : std::vector<NodeUsage>{}) {
            lists[node.name].push_back(run->id);
        }
    }
    for (auto& part : gather(lists)) {
        if (const auto entry = ended.find(runs.find(part)); entry != ended.end()) {
            entry->second.push_back(std::move(part));
        }
    }

    accounting::SummaryWriter writer;
    for (const auto& [run, parts] : ended) {
        if (summarise(*run, jobs.at(run->id), parts, writer)) {
            forget(*run, runs);
        }
    }
    const std::scoped_lock lock(m_mutex);
    std::erase_if(m_jobs, [](const auto& entry) { return entry.second.parts.empty(); });
}

} // namespace burro
