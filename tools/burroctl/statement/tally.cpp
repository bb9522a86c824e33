#include "tally.hpp"

#include "burro/efficiency/efficiency.hpp"

#include <algorithm>
#include <utility>

namespace burro {
namespace {

constexpr std::size_t most_wasters = 5;
constexpr long most_intervals = 100;

Seconds interval_for(Seconds period) {
    if (period <= std::chrono::hours{most_intervals}) {
        return std::chrono::hours{1};
    }
    return std::chrono::ceil<std::chrono::days>(period / most_intervals);
}

struct Use {
    ResourceHours used;
    ResourceHours unused;
    bool is_whole = false;
};

Use use_of(const accounting::JobRecord& job, const Usage& usage) {
    const Efficiency shares = efficiency(usage).without_spare(job.spare_threads, job.cpus);
    const auto is_peak = [](const NodeUsage& node) { return std::ranges::any_of(node.gpus, &GpuUsage::is_slurms); };
    const Share gpu = std::ranges::any_of(usage.nodes, is_peak) ? Share{} : shares.gpu;
    // A job that waited for a core did not waste it.
    const double waited = total(usage, &NodeUsage::core_wait).value_or(FractionalSeconds{}).count();
    const Hours time = job.running_time;
    return {{FractionalSeconds{shares.cpu.used}, time * gpu.used},
            {FractionalSeconds{std::max(0.0, shares.cpu.allocated - shares.cpu.used - waited)},
             time * std::max(0.0, gpu.allocated - gpu.used)},
            job.running_time == Seconds{} || (shares.cpu.fraction() && (job.gpus == 0 || gpu.fraction()))};
}

} // namespace

void Tally::Size::add(const Size& other, int times) {
    cpus += times * other.cpus;
    gpus += times * other.gpus;
    memory_mib += times * other.memory_mib;
}

/// Who holds what, and which members' jobs wait, at one moment.
struct Tally::Contention {
    Size free; ///< Of members' jobs.
    Size external;
    std::map<Size, long> waiting;
    long waiting_count = 0;

    void wait(const Size& size, int change) {
        waiting_count += change;
        if ((waiting[size] += change) == 0) {
            waiting.erase(size);
        }
    }

    /// External jobs share CPUs with members, so only their GPUs and memory can be in the way.
    [[nodiscard]] long waiting_for_external_jobs() const {
        long count = 0;
        for (const auto& [size, jobs] : waiting) {
            if (size.cpus > free.cpus || external == Size{}) {
                break;
            }
            const bool would_fit = size.gpus <= free.gpus && size.memory_mib <= free.memory_mib;
            const bool is_blocked = (size.gpus > 0 && size.gpus > free.gpus - external.gpus) ||
                                    (size.memory_mib > 0 && size.memory_mib > free.memory_mib - external.memory_mib);
            count += would_fit && is_blocked ? jobs : 0;
        }
        return count;
    }
};

Tally::Tally(const Pool& pool, Timestamp since, Timestamp until) : m_pool(pool) {
    const Hours period = until - since;
    m_statement = {.pool = pool.policy.pool,
                   .since = since,
                   .until = until,
                   .capacity = {period * pool.machine.cpus, period * total(pool.machine.gpus)},
                   .interval = interval_for(until - since)};
    for (Timestamp start = since; start < until; start += m_statement.interval) {
        m_statement.intervals.push_back({start});
    }
}

void Tally::spread(Timestamp from, Timestamp to, const std::function<void(Statement::Interval&, Seconds)>& add) {
    to = std::min(to, m_statement.until);
    for (from = std::max(from, m_statement.since); from < to;) {
        auto& interval =
            m_statement.intervals[static_cast<std::size_t>((from - m_statement.since) / m_statement.interval)];
        const Timestamp end = std::min(to, interval.start + m_statement.interval);
        add(interval, end - from);
        from = end;
    }
}

void Tally::add(const accounting::JobRecord& job, const Usage& usage) {
    if (!job.start || job.cpus == 0) {
        return;
    }
    const bool is_external = m_pool.class_of_account(job.account) == UserClass::external;
    const Timestamp start = *job.start;
    const Timestamp end = std::max(start, job.end.value_or(now()));
    const Timestamp eligible = std::min(job.eligible.value_or(job.submit), start);
    const auto offset = [&](Timestamp time) { return std::chrono::duration_cast<Offset>(time - m_statement.since); };
    m_runs.push_back(
        {offset(eligible),
         offset(start),
         offset(end),
         std::chrono::duration_cast<Offset>(job.running_time),
         {m_pool.is_interactive(job.partition) ? 0 : static_cast<std::int32_t>(job.cpus),
          static_cast<std::int32_t>(job.gpus),
          m_pool.policy.memory.enforce ? static_cast<std::int32_t>(job.memory.value_or(Bytes{}).mib()) : 0},
         is_external,
         job.state == JobState::requeued || (job.state == JobState::cancelled && job.canceller == Uid{0})});
    if (start >= m_statement.until || end < m_statement.since) {
        return;
    }
    if (!is_external && start >= m_statement.since) {
        m_waits.push_back(offset(start) - offset(eligible));
    }

    const UserClass user_class = is_external ? UserClass::external : UserClass::member;
    auto& sums = is_external ? m_statement.external : m_statement.members;
    const auto [user, is_new] = m_users.try_emplace({user_class, job.uid}, Statement::Waster{job.user, user_class});
    const Use use = use_of(job, usage);
    sums.users += is_new ? 1 : 0;
    sums.runs += 1;
    sums.unmeasured_runs += use.is_whole ? 0 : 1;
    const ResourceHours allocated{job.running_time * job.cpus, job.running_time * job.gpus};
    spread(start, end, [&, &unused = user->second.unused](Statement::Interval& interval, Seconds time) {
        const double part = FractionalSeconds{time} / (end - start);
        (is_external ? interval.external : interval.members) += allocated * part;
        sums.allocated += allocated * part;
        sums.used += use.used * part;
        unused += use.unused * part;
    });
}

/// Replays the period. Within a second, a member's job becomes eligible, its victims end, and then it starts.
void Tally::attribute_waits() {
    enum Kind : std::uint8_t { becomes_eligible, ends, starts, ends_at_once };
    struct Event {
        Offset time;
        std::uint32_t kind : 2;
        std::uint32_t run : 30;
    };
    std::vector<Event> events;
    events.reserve(3 * m_runs.size());
    for (std::uint32_t index = 0; index < m_runs.size(); ++index) {
        const Run& run = m_runs[index];
        const auto at = [&](Offset time, Kind kind) { events.push_back({time, kind & 3U, index & 0x3fffffffU}); };
        if (!run.is_external) {
            at(run.eligible, becomes_eligible);
        }
        at(run.start, starts);
        at(run.end, run.end == run.start ? ends_at_once : ends);
    }
    std::ranges::sort(events, {}, [](const Event& event) { return std::pair(event.time, +event.kind); });

    const Machine& machine = m_pool.machine;
    Contention state{.free = {static_cast<std::int32_t>(machine.cpus), static_cast<std::int32_t>(total(machine.gpus)),
                              static_cast<std::int32_t>(machine.memory.mib())}};
    Timestamp last = m_statement.since;
    long blocked = 0; // Before this second's jobs ended.
    for (std::size_t i = 0; i < events.size(); ++i) {
        const Event event = events[i];
        const Run& run = m_runs[event.run];
        const Timestamp time = m_statement.since + event.time;
        if (const Timestamp from = std::exchange(last, time); time > from && state.waiting_count > 0) {
            const long count = state.waiting_for_external_jobs();
            spread(from, time, [&](Statement::Interval& interval, Seconds length) {
                interval.waited += length * state.waiting_count;
                interval.waited_for_external_jobs += length * count;
            });
        }
        if (event.kind == becomes_eligible) {
            state.wait(run.size, 1);
            continue;
        }
        if (event.kind == ends && (events[i - 1].kind != ends || events[i - 1].time != event.time)) {
            blocked = state.waiting_for_external_jobs();
        }
        const int change = event.kind == starts ? 1 : -1;
        (run.is_external ? state.external : state.free).add(run.size, run.is_external ? change : -change);
        if (event.kind == starts && !run.is_external) {
            state.wait(run.size, -1);
        }
        if (event.kind == ends && run.is_external && run.was_ended_by_root && blocked > 0 &&
            m_pool.may_reclaim(static_cast<unsigned>(run.size.gpus)) && time >= m_statement.since &&
            time <= m_statement.until) {
            m_statement.reclaims += 1;
            m_statement.lost_to_reclaims +=
                {Hours{run.running_time} * run.size.cpus, Hours{run.running_time} * run.size.gpus};
        }
    }
}

void Tally::rank_wasters() {
    auto& wasters = m_statement.wasters;
    for (const auto& [key, user] : m_users) {
        if (user.unused.cpu + user.unused.gpu > Hours{}) {
            wasters.push_back(user);
        }
    }
    // A GPU counts for as much of the machine as it is.
    const double gpu_weight =
        m_statement.capacity.gpu > Hours{} ? m_statement.capacity.cpu / m_statement.capacity.gpu : 0;
    std::ranges::stable_sort(wasters, std::greater{}, [&](const Statement::Waster& user) {
        return user.unused.cpu + gpu_weight * user.unused.gpu;
    });
    wasters.resize(std::min(wasters.size(), most_wasters));
}

Statement Tally::finish() {
    attribute_waits();
    rank_wasters();
    auto& waits = m_statement.waits;
    for (const auto& interval : m_statement.intervals) {
        waits.total += interval.waited;
        waits.for_external_jobs += interval.waited_for_external_jobs;
    }
    waits.runs = m_waits.size();
    if (!m_waits.empty()) {
        std::ranges::sort(m_waits);
        const auto percentile = [&](std::size_t percent) { return m_waits[(m_waits.size() * percent + 99) / 100 - 1]; };
        waits.median = percentile(50);
        waits.percentile_95 = percentile(95);
        waits.longest = m_waits.back();
    }
    return std::move(m_statement);
}

} // namespace burro
