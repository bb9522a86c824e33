#include "card_watch.hpp"

#include "activity.hpp"
#include "burro/base/error.hpp"
#include "burro/host/log.hpp"
#include "burro/link/published.hpp"
#include "burro/link/tally.hpp"
#include "burro/machine/logins.hpp"
#include "burro/slurm/controller.hpp"
#include "burro/slurm/queue.hpp"

#include <algorithm>

namespace burro::machine {
namespace {

using namespace std::chrono_literals;
using Call = Referee::Call;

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

std::string message_for(Call call, const Pool& pool, const QueuedJob& job) {
    const auto& rules = pool.policy.cards;
    const std::string advice = fmt::format("'{}' is for light work; please run long computations with sbatch.",
                                           pool.policy.interactive.partition);
    switch (call) {
    case Call::yellow:
        return fmt::format("YELLOW CARD for job {}: heavy CPU use for {} with nobody at the keyboard. {} {}", job.label,
                           spoken(*rules.yellow_after), advice,
                           rules.red_after
                               ? fmt::format("After another {}, a red card slows it down.", spoken(*rules.red_after))
                               : "Nothing has been stopped.");
    case Call::red:
        return fmt::format("RED CARD for job {}: it keeps running, but other jobs get its cores first until it has "
                           "been calm for {}. {}",
                           job.label, spoken(rules.calm_after), advice);
    case Call::gpu_reminder:
        return fmt::format("job {} has been idle for {}, and holds {} that nobody else can use. "
                           "If you have finished, please `exit`.",
                           job.label, spoken(*rules.gpu_reminder), counted(total(job.gpus), "GPU"));
    default:
        return fmt::format("job {} no longer has a card.", job.label);
    }
}

void announce(Call call, const Pool& pool, const QueuedJob& job, const Path& cgroup) {
    const std::string message = message_for(call, pool, job);
    log("uid {}: {}", raw(job.owner), message);
    const auto terminal = terminal_of(job, processes_in(cgroup));
    if (!terminal || !terminal->show(message)) {
        slurm::tell(job.id, pool.machine.name, message);
    }
}

} // namespace

CardWatch::CardWatch() {
    for (const auto& booking : stored_bookings()) {
        m_bookings[booking.job] = booking;
    }
}

void CardWatch::find_players(const Pool& pool) {
    auto cgroups = job_cgroups();
    const auto has_ended = [&](const auto& entry) { return !cgroups.contains(entry.first); };
    std::erase_if(m_players, has_ended);
    std::erase_if(m_bookings, has_ended);
    std::erase_if(cgroups, [&](const auto& entry) { return m_players.contains(entry.first); });

    for (const auto& [id, cgroup] : cgroups) {
        const auto job = slurm::load_job(id);
        Player& player =
            m_players[id] = {.cgroup = cgroup, .last_look = Clock::now(), .cpu_demand = cpu_demand_of(cgroup)};
        if (job && pool.is_interactive(job->partition)) {
            player.job = job;
            player.referee.give(m_bookings.contains(id) ? m_bookings[id].card : Card::none);
        }
    }
}

void CardWatch::look(const Pool& pool) {
    const std::lock_guard lock(m_mutex);
    if (Clock::now() < m_next_look) {
        return;
    }
    m_next_look = Clock::now() + std::min<Clock::duration>(pool.policy.cards.calm_after / 4, 5s);
    find_players(pool);
    for (auto& [id, player] : m_players) {
        if (player.job && Clock::now() - player.last_look > 500ms) {
            judge(pool, player);
        }
    }
}

void CardWatch::judge(const Pool& pool, Player& player) {
    const QueuedJob& job = *player.job;
    const auto processes = processes_in(player.cgroup);
    const auto terminal = terminal_of(job, processes);
    const FractionalSeconds span = Clock::now() - std::exchange(player.last_look, Clock::now());
    const auto demand = cpu_demand_of(player.cgroup);
    const Conduct conduct{.span = span,
                          .cores = (demand - std::exchange(player.cpu_demand, demand)) / span,
                          .typed = terminal && terminal->last_input > player.last_input,
                          .compiled = std::ranges::any_of(processes, is_compiler),
                          .holds_gpu = !job.gpus.empty()};
    player.last_input = conduct.typed ? terminal->last_input : player.last_input;

    const auto& rules = pool.policy.cards;
    const Card before = player.referee.card();
    const Call call = player.referee.watch(
        rules, conduct, [&](Seconds period) { return works_on_screen(processes, job.owner, period); });
    if (player.referee.card() != before) {
        book(player, false);
    }
    if (call != Call::none) {
        announce(call, pool, job, player.cgroup);
    }
}

/// Brings the list and the job's weight in line with its card.
void CardWatch::book(const Player& player, bool by_admin) {
    const Path weight_file = player.cgroup / "cpu.weight";
    const JobId id = player.job->id;
    const Card card = player.referee.card();
    const bool was_red = m_bookings.contains(id) && m_bookings[id].card == Card::red;
    const auto usual = was_red ? m_bookings[id].usual_weight
                               : static_cast<unsigned>(figure(read_kernel_file(weight_file)).value_or(default_weight));
    if (card == Card::none) {
        m_bookings.erase(id);
    } else {
        m_bookings[id] = {id, player.job->owner, card, now(), by_admin, usual};
        count_one(card == Card::red ? Tally::red_card : Tally::yellow_card);
    }
    write_atomically(bookings_file, list(), 0600);
    if (card == Card::red || was_red) {
        write_kernel_file(weight_file, std::to_string(card == Card::red ? red_weight : usual));
    }
}

std::string CardWatch::list(std::optional<Uid> owner) const {
    std::vector<Booking> bookings;
    for (const auto& [id, booking] : m_bookings) {
        if (!owner || owner == booking.owner) {
            bookings.push_back(booking);
        }
    }
    return encode_bookings(bookings);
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
    find_players(pool);
    const auto found = m_players.find(JobId{*id});
    if (found == m_players.end() || !found->second.job) {
        throw Error("job {} is not running in '{}' on this machine", *id, pool.policy.interactive.partition);
    }
    Player& player = found->second;
    const bool is_red = words.front() == "red";
    player.referee.give(is_red ? Card::red : Card::none);
    book(player, true);
    announce(is_red ? Call::red : Call::calmed_down, pool, *player.job, player.cgroup);
    return "";
}

} // namespace burro::machine
