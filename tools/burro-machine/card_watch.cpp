#include "card_watch.hpp"

#include "activity.hpp"
#include "burro/base/error.hpp"
#include "burro/host/log.hpp"
#include "burro/ipc/event_counter.hpp"
#include "burro/ipc/node_requests.hpp"
#include "burro/slurm/controller.hpp"
#include "burro/slurm/queue.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace burro::host_limits {
namespace {

using namespace std::chrono_literals;
using Action = InteractiveUseMonitor::Action;

FractionalSeconds cpu_demand_of(const Cgroup& cgroup) {
    return std::chrono::microseconds{cgroup.number("cpu.stat", "usage_usec").value_or(0) +
                                     cgroup.number("cpu.pressure", "total").value_or(0)};
}

/// The job's own terminals, and that of the srun which leads to it. The latter notices keys that the job ignores.
std::optional<Terminal> terminal_of(const QueuedJob& job, std::vector<Process> processes) {
    if (!job.is_script) {
        processes.push_back(process_of(static_cast<std::uint32_t>(job.session)));
    }
    return latest_terminal(processes, job.owner);
}

std::string message_for(Action action, const Pool& pool, const QueuedJob& job) {
    const auto& rules = pool.policy.cards;
    const std::string advice = fmt::format("'{}' is for light work; please run long computations with sbatch.",
                                           pool.policy.interactive.partition);
    switch (action) {
    case Action::yellow:
        return fmt::format("YELLOW CARD for job {}: heavy CPU use for {} with nobody at the keyboard. {} {}", job.label,
                           human_duration(*rules.yellow_after), advice,
                           rules.red_after ? fmt::format("After another {}, a red card slows it down.",
                                                         human_duration(*rules.red_after))
                                           : "Nothing has been stopped.");
    case Action::red:
        return fmt::format("RED CARD for job {}: it keeps running, but other jobs get its cores first until it has "
                           "been calm for {}. {}",
                           job.label, human_duration(rules.calm_after), advice);
    case Action::gpu_reminder:
        return fmt::format("job {} has been idle for {}, and holds {} that nobody else can use. "
                           "If you have finished, please `exit`.",
                           job.label, human_duration(*rules.gpu_reminder), pluralise(total(job.gpus), "GPU"));
    default:
        return fmt::format("job {} no longer has a card.", job.label);
    }
}

void announce(Action action, const Pool& pool, const QueuedJob& job, const Cgroup& cgroup) {
    const std::string message = message_for(action, pool, job);
    log("uid {}: {}", raw(job.owner), message);
    const auto terminal = terminal_of(job, processes_in(cgroup));
    if (!terminal || !terminal->show(message)) {
        slurm::Slurmctld().tell(job.id, pool.machine.name, message);
    }
}

} // namespace

CardWatch::CardWatch() {
    for (const auto& record : stored_cards()) {
        m_records[record.job] = record;
    }
}

void CardWatch::find_interactive_jobs(const Pool& pool) {
    auto cgroups = node::ask(node::job_cgroups);
    const auto has_ended = [&](const auto& entry) { return !cgroups.contains(entry.first); };
    std::erase_if(m_watched, has_ended);
    std::erase_if(m_records, has_ended);
    std::erase_if(cgroups, [&](const auto& entry) { return m_watched.contains(entry.first); });

    for (const auto& [id, folder] : cgroups) {
        auto cgroup = Cgroup::open(folder);
        if (!cgroup) {
            continue;
        }
        const auto job = slurm::load_job(id);
        WatchedJob& watched =
            m_watched.emplace(id, WatchedJob{.cgroup = std::move(*cgroup), .last_look = Clock::now()}).first->second;
        watched.cpu_demand = cpu_demand_of(watched.cgroup);
        if (job && pool.is_interactive(job->partition)) {
            watched.job = job;
            watched.monitor.give(m_records.contains(id) ? m_records[id].card : Card::none);
        }
    }
}

void CardWatch::look(const Pool& pool) {
    const std::lock_guard lock(m_mutex);
    if (!pool.policy.is_pool || Clock::now() < m_next_look) {
        return;
    }
    m_next_look = Clock::now() + std::min<Clock::duration>(pool.policy.cards.calm_after / 4, 5s);
    find_interactive_jobs(pool);
    for (auto& [id, watched] : m_watched) {
        if (watched.job && Clock::now() - watched.last_look > 500ms) {
            judge(pool, watched);
        }
    }
}

void CardWatch::judge(const Pool& pool, WatchedJob& watched) {
    const QueuedJob& job = *watched.job;
    const auto processes = processes_in(watched.cgroup);
    const auto terminal = terminal_of(job, processes);
    const FractionalSeconds span = Clock::now() - std::exchange(watched.last_look, Clock::now());
    const auto demand = cpu_demand_of(watched.cgroup);
    const ActivitySample sample{.span = span,
                                .cores = (demand - std::exchange(watched.cpu_demand, demand)) / span,
                                .typed = terminal && terminal->last_input > watched.last_input,
                                .compiled = std::ranges::any_of(processes, is_compiler),
                                .holds_gpu = !job.gpus.empty()};
    watched.last_input = sample.typed ? terminal->last_input : watched.last_input;

    const auto& rules = pool.policy.cards;
    const Card before = watched.monitor.card();
    const Action action = watched.monitor.watch(
        rules, sample, [&](Seconds period) { return works_on_screen(processes, job.owner, period); });
    if (watched.monitor.card() != before) {
        record_card(watched, false);
    }
    if (action != Action::none) {
        announce(action, pool, job, watched.cgroup);
    }
}

void CardWatch::record_card(const WatchedJob& watched, bool by_admin) {
    const JobId id = watched.job->id;
    if (const Card card = watched.monitor.card(); card == Card::none) {
        m_records.erase(id);
    } else {
        m_records[id] = {id, watched.job->owner, card, now(), by_admin};
        count_one(card == Card::red ? EventCounter::red_card : EventCounter::yellow_card);
    }
    const auto records = std::views::values(m_records);
    store_cards({records.begin(), records.end()});
}

std::vector<CardRecord> CardWatch::list(std::optional<Uid> owner) {
    const std::lock_guard lock(m_mutex);
    std::vector<CardRecord> records;
    std::ranges::copy_if(std::views::values(m_records), std::back_inserter(records),
                         [&](const CardRecord& record) { return owner.value_or(record.owner) == record.owner; });
    return records;
}

void CardWatch::give(const Pool& pool, JobId job, Card card) {
    const std::lock_guard lock(m_mutex);
    find_interactive_jobs(pool);
    const auto found = m_watched.find(job);
    if (found == m_watched.end() || !found->second.job) {
        throw Error("job {} is not running in '{}' on this machine", raw(job), pool.policy.interactive.partition);
    }
    WatchedJob& watched = found->second;
    watched.monitor.give(card == Card::red ? Card::red : Card::none);
    record_card(watched, true);
    announce(card == Card::red ? Action::red : Action::calmed_down, pool, *watched.job, watched.cgroup);
}

} // namespace burro::host_limits
