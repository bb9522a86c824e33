#include "card_watch.hpp"

#include "activity.hpp"
#include "burro/base/error.hpp"
#include "burro/host/log.hpp"
#include "burro/host_limits/logins.hpp"
#include "burro/ipc/event_counter.hpp"
#include "burro/ipc/published.hpp"
#include "burro/slurm/controller.hpp"
#include "burro/slurm/queue.hpp"

#include <algorithm>

namespace burro::host_limits {
namespace {

using namespace std::chrono_literals;
using Action = InteractiveUseMonitor::Action;

FractionalSeconds cpu_demand_of(const Path& cgroup) {
    return std::chrono::microseconds{figure(read_kernel_file(cgroup / "cpu.stat"), "usage_usec").value_or(0) +
                                     figure(read_kernel_file(cgroup / "cpu.pressure"), "total").value_or(0)};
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
                           spoken(*rules.yellow_after), advice,
                           rules.red_after
                               ? fmt::format("After another {}, a red card slows it down.", spoken(*rules.red_after))
                               : "Nothing has been stopped.");
    case Action::red:
        return fmt::format("RED CARD for job {}: it keeps running, but other jobs get its cores first until it has "
                           "been calm for {}. {}",
                           job.label, spoken(rules.calm_after), advice);
    case Action::gpu_reminder:
        return fmt::format("job {} has been idle for {}, and holds {} that nobody else can use. "
                           "If you have finished, please `exit`.",
                           job.label, spoken(*rules.gpu_reminder), counted(total(job.gpus), "GPU"));
    default:
        return fmt::format("job {} no longer has a card.", job.label);
    }
}

void announce(Action action, const Pool& pool, const QueuedJob& job, const Path& cgroup) {
    const std::string message = message_for(action, pool, job);
    log("uid {}: {}", raw(job.owner), message);
    const auto terminal = terminal_of(job, processes_in(cgroup));
    if (!terminal || !terminal->show(message)) {
        slurm::tell(job.id, pool.machine.name, message);
    }
}

} // namespace

CardWatch::CardWatch() {
    for (const auto& record : stored_cards()) {
        m_records[record.job] = record;
    }
}

void CardWatch::find_interactive_jobs(const Pool& pool) {
    auto cgroups = job_cgroups();
    const auto has_ended = [&](const auto& entry) { return !cgroups.contains(entry.first); };
    std::erase_if(m_watched, has_ended);
    std::erase_if(m_records, has_ended);
    std::erase_if(cgroups, [&](const auto& entry) { return m_watched.contains(entry.first); });

    for (const auto& [id, cgroup] : cgroups) {
        const auto job = slurm::load_job(id);
        WatchedJob& watched =
            m_watched[id] = {.cgroup = cgroup, .last_look = Clock::now(), .cpu_demand = cpu_demand_of(cgroup)};
        if (job && pool.is_interactive(job->partition)) {
            watched.job = job;
            watched.monitor.give(m_records.contains(id) ? m_records[id].card : Card::none);
        }
    }
}

void CardWatch::look(const Pool& pool) {
    const std::lock_guard lock(m_mutex);
    if (Clock::now() < m_next_look) {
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
        book(watched, false);
    }
    if (action != Action::none) {
        announce(action, pool, job, watched.cgroup);
    }
}

/// Brings the list and the job's weight in line with its card.
void CardWatch::book(const WatchedJob& watched, bool by_admin) {
    const Path weight_file = watched.cgroup / "cpu.weight";
    const JobId id = watched.job->id;
    const Card card = watched.monitor.card();
    const bool was_red = m_records.contains(id) && m_records[id].card == Card::red;
    const auto usual = was_red ? m_records[id].usual_weight
                               : static_cast<unsigned>(figure(read_kernel_file(weight_file)).value_or(default_weight));
    if (card == Card::none) {
        m_records.erase(id);
    } else {
        m_records[id] = {id, watched.job->owner, card, now(), by_admin, usual};
        count_one(card == Card::red ? EventCounter::red_card : EventCounter::yellow_card);
    }
    write_atomically(cards_file, list(), 0600);
    if (card == Card::red || was_red) {
        write_kernel_file(weight_file, std::to_string(card == Card::red ? red_weight : usual));
    }
}

std::string CardWatch::list(std::optional<Uid> owner) const {
    std::vector<CardRecord> records;
    for (const auto& [id, record] : m_records) {
        if (!owner || owner == record.owner) {
            records.push_back(record);
        }
    }
    return encode_cards(records);
}

std::string CardWatch::answer(Uid caller, const std::string& request) {
    const Pool pool = applied_pool();
    const bool is_admin = caller == Uid::root || Exempt(pool.policy).is_admin(caller);
    const std::lock_guard lock(m_mutex);
    if (request == "list") {
        return list(is_admin ? std::nullopt : std::optional(caller));
    }
    const auto words = split(request, ' ');
    const auto id = parse_number<std::uint32_t>(words.back());
    if (words.size() != 2 || !id || (words.front() != "red" && words.front() != "clear")) {
        throw Error("that is not a request");
    }
    if (!is_admin) {
        throw Error("only root and the policy's admins may give and clear cards");
    }
    find_interactive_jobs(pool);
    const auto found = m_watched.find(JobId{*id});
    if (found == m_watched.end() || !found->second.job) {
        throw Error("job {} is not running in '{}' on this machine", *id, pool.policy.interactive.partition);
    }
    WatchedJob& watched = found->second;
    const bool is_red = words.front() == "red";
    watched.monitor.give(is_red ? Card::red : Card::none);
    book(watched, true);
    announce(is_red ? Action::red : Action::calmed_down, pool, *watched.job, watched.cgroup);
    return "";
}

} // namespace burro::host_limits
