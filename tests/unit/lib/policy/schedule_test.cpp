#include "burro/policy/schedule.hpp"
#include "pools.hpp"

#include "catch.hpp"

#include <random>

using namespace burro;
using namespace burro::test;
using namespace std::chrono_literals;

namespace {

using Ids = std::vector<unsigned>;

Ids starting(const PoolState& pool_state) {
    Ids ids;
    for (const auto& start : schedule_now(pool_state).starts_now) {
        ids.push_back(raw(start.job->id));
    }
    return ids;
}

Ids starting(const QueueBuilder& jobs) {
    return starting({jobs.pool, jobs.queue, noon});
}

std::map<JobId, Timestamp> start_times(const Pool& pool, const Queue& queue) {
    return forecast({pool, queue, noon}).start_times;
}

QueueBuilder random_queue(std::mt19937& random) {
    const auto below = [&](unsigned limit) { return static_cast<unsigned>(random() % limit); };
    const auto size = [&](unsigned most_cpus, unsigned most_gib) {
        return Size{1 + below(most_cpus), 1000ULL * (1 + below(most_gib)), 0, "", Minutes{10 * (1 + below(12))}};
    };
    QueueBuilder jobs;
    jobs.running(external, size(4, 6));
    jobs.running(member, size(4, 6));
    for (int count = 0; count < 12; ++count) {
        const bool is_member = below(2) == 0;
        Size next = size(is_member ? 8 : 3, is_member ? 20 : 8);
        next.gpus = is_member && below(3) == 0 ? 1 + below(2) : 0;
        jobs.waiting(is_member ? member : external, next);
    }
    return jobs;
}

} // namespace

TEST_CASE("a job passes a waiting one if it ends in time, or needs nothing of that one's") {
    QueueBuilder jobs;
    jobs.running(member, {.cpus = 4});
    jobs.waiting(member, {.cpus = 6});
    jobs.waiting(member, {.cpus = 3, .limit = 61min});
    jobs.waiting(member, {.cpus = 2, .limit = 600min});
    jobs.waiting(member, {.cpus = 1, .limit = 600min});
    jobs.waiting(member, {.cpus = 2, .limit = 60min});
    CHECK(starting(jobs) == Ids{4, 6});
    const Schedule schedule = forecast({jobs.pool, jobs.queue, noon});
    CHECK(schedule.starts_now.front().passes);
    CHECK(schedule.delays.at(JobId{3})->id == JobId{2});
    CHECK(schedule.start_times.at(JobId{2}) == noon + 60min);
}

TEST_CASE("an external job must leave every waiting member's job its memory and GPUs, and its cores in turns") {
    QueueBuilder jobs{open_pool(GENERATE("sharing: weighted", "sharing: timeslice"))};
    jobs.running(member, {.cpus = 4});
    jobs.waiting(member, {.cpus = 8, .gpus = 2});
    jobs.waiting(member, {.cpus = 8, .mib = 20000});
    jobs.waiting(external, {.mib = 5000, .limit = 600min});
    jobs.waiting(external, {.gpus = 1, .limit = 600min});
    jobs.waiting(external, {.mib = 4000, .limit = 600min});
    jobs.waiting(external, {.mib = 5000, .gpus = 1, .limit = 59min});
    CHECK(starting(jobs) == (jobs.pool.uses_gang() ? Ids{7} : Ids{7, 6}));
}

TEST_CASE("a waiting interactive job and a waiting batch job each keep what they need") {
    QueueBuilder jobs;
    jobs.running(member, {.cpus = 4, .mib = 10000});
    jobs.waiting(member, {.mib = 20000}).partition = "interactive";
    jobs.waiting(member, {.mib = 5000, .limit = 600min});
    jobs.waiting(member, {.cpus = 4, .mib = 1000, .limit = 600min});
    jobs.waiting(member, {.cpus = 3, .mib = 1000, .limit = 600min});
    jobs.waiting(external, {.mib = 4000, .limit = 600min});
    CHECK(starting(jobs) == Ids{5});
}

TEST_CASE("someone at a limit of their own holds up nobody, and starts when their own job ends") {
    QueueBuilder jobs;
    jobs.running(member, {.gpus = 1, .limit = 90min}).qos = "limited";
    jobs.waiting(member, {.cpus = 7, .gpus = 1}).qos = "limited";
    jobs.waiting(member, {.cpus = 7, .limit = 30min}).owner = Uid{2};
    const PoolState pool_state{.pool = jobs.pool,
                               .queue = jobs.queue,
                               .now = noon,
                               .owner_limits = {{.qos = "limited", .most = {8, Bytes::from_mib(9999), 1}}}};
    CHECK(starting(pool_state) == Ids{3});
    CHECK(forecast(pool_state).start_times.at(JobId{2}) == noon + 90min);
}

TEST_CASE("a forecast follows arrays, their limits, dependencies, begin times and reservations") {
    QueueBuilder jobs;
    jobs.waiting(member, {}).array = {JobId{1}, 2, 5};
    auto& dependent = jobs.waiting(member, {});
    dependent.wait = QueuedJob::Wait::dependency;
    dependent.dependency = "afterok:1_*(unfulfilled)";
    auto& late = jobs.waiting(member, {.limit = 120min});
    late.wait = QueuedJob::Wait::begin_time;
    late.eligible = noon + 5h;
    jobs.waiting(member, {}).wait = QueuedJob::Wait::held;
    CHECK(starting(jobs) == Ids{1, 1});
    CHECK(forecast({jobs.pool, jobs.queue, noon, {{"works", noon + 6h, noon + 8h, 8}}}).start_times ==
          std::map<JobId, Timestamp>{{JobId{1}, noon}, {JobId{2}, noon + 3h}, {JobId{3}, noon + 8h}});
}

TEST_CASE("in any queue, no job that passes delays the first member's job, and no external one delays any") {
    std::mt19937 random(6);
    int passes = 0;
    for (int round = 0; round < 1000; ++round) {
        const QueueBuilder jobs = random_queue(random);
        const Schedule schedule = schedule_now({jobs.pool, jobs.queue, noon});
        Queue members = jobs.queue;
        std::erase_if(members,
                      [&](const QueuedJob& job) { return !job.holds_resources() && is_external(jobs.pool, job); });
        Queue after = members;
        for (const auto& [job, has_passed, layer] : schedule.starts_now) {
            passes += has_passed ? 1 : 0;
            if (is_external(jobs.pool, *job)) {
                QueuedJob& started = after.emplace_back(*job);
                started.state = JobState::running;
                started.nodes = "burro";
                started.ends = noon + job->time_limit;
            }
        }
        const auto alone = start_times(jobs.pool, members);
        REQUIRE(start_times(jobs.pool, after) == alone);

        const Jobs line = sort_queue(jobs.pool, members).members;
        const auto first = std::ranges::find_if(line, [&](const QueuedJob* job) { return alone.at(job->id) > noon; });
        Queue ahead = members;
        std::erase_if(ahead, [&](const QueuedJob& job) {
            return first != line.end() &&
                   std::count_if(first + 1, line.end(), [&](auto* each) { return each->id == job.id; }) > 0;
        });
        REQUIRE((first == line.end() || start_times(jobs.pool, ahead).at((*first)->id) == alone.at((*first)->id)));
    }
    CHECK(passes > 300);
}

TEST_CASE("a forecast starts every job, and never has more running than the node and the limits allow") {
    std::mt19937 random(7);
    for (int round = 0; round < 300; ++round) {
        const QueueBuilder jobs = random_queue(random);
        auto starts = start_times(jobs.pool, jobs.queue);
        REQUIRE(starts.size() == 12);
        starts.insert({{JobId{1}, noon}, {JobId{2}, noon}});
        for (const auto& [id, time] : starts) {
            std::map<bool, Resources> held;
            for (const auto& job : jobs.queue) {
                if (starts.at(job.id) <= time && time < starts.at(job.id) + job.time_limit) {
                    held[is_external(jobs.pool, job)] += resources_of(job);
                }
            }
            REQUIRE((held[false].cpus <= 8 && held[true].cpus <= 8 && held[false].gpus <= 2));
            REQUIRE((held[true].memory.mib() <= 12000 && (held[true].memory + held[false].memory).mib() <= 24000));
        }
    }
}

TEST_CASE("a CPU job lets GPU jobs go first only for so long") {
    QueueBuilder jobs;
    jobs.waiting(member, {.cpus = 8});
    jobs.waiting(member, {.gpus = 1});
    CHECK(overdue_job({jobs.pool, jobs.queue, noon + 11h}) == nullptr);
    CHECK(overdue_job({jobs.pool, jobs.queue, noon + 12h}) == &jobs.queue.front());
    jobs.queue.front().priority.site_factor = jobs.pool.priorities.value_of(Rank::overdue);
    jobs.queue.front().priority.total += jobs.pool.priorities.value_of(Rank::overdue);
    CHECK(starting(jobs) == Ids{1});
}

TEST_CASE("whatever the site's weights and --nice add, a rank stays above the class below it") {
    const PriorityScale scale{GENERATE(false, true), GENERATE(0U, 110'000U, 5'000'000U, PriorityScale::largest_spread)};
    const std::int64_t spread = scale.is_fixed ? 0 : scale.spread;
    for (const Rank rank : {Rank::normal, Rank::overdue, Rank::interactive, Rank::claimant, Rank::backfilled}) {
        const auto below = static_cast<Rank>(static_cast<int>(rank) - 1);
        CHECK(std::int64_t{scale.value_of(rank)} - PriorityScale::largest_nice > scale.value_of(below) + spread);
        CHECK(scale.rank_of({scale.value_of(rank) - 5, scale.value_of(rank)}) == rank);
    }
    CHECK((scale.is_fixed || scale.value_of(Rank::backfilled) < 0x7ffffffd));
}
