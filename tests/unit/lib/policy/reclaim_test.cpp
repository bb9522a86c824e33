#include "burro/policy/schedule.hpp"
#include "burro/policy/sorted_queue.hpp"
#include "pools.hpp"

#include "catch.hpp"

#include <bit>
#include <random>

using namespace burro;
using namespace burro::test;
using namespace std::chrono_literals;

namespace {

std::vector<unsigned> victims(const QueueBuilder& jobs, const std::vector<Reservation>& reservations = {}) {
    std::vector<unsigned> ids;
    for (const auto* job : schedule_now({jobs.pool, jobs.queue, noon, reservations}).victims) {
        ids.push_back(raw(job->id));
    }
    return ids;
}

/// Tries every subset. 0 where none will do, or where memory would need more victims than the GPUs.
int fewest_victims(const Queue& holders, const Size& need, long free_gpus, long free_mib) {
    constexpr int none = 99;
    int for_gpus = none;
    int for_both = none;
    for (unsigned subset = 0; subset < 1U << holders.size(); ++subset) {
        long gpus = free_gpus;
        long mib = free_mib;
        for (std::size_t i = 0; i < holders.size(); ++i) {
            if ((subset >> i & 1U) != 0 && holders[i].account == "burro-external") {
                gpus += total(holders[i].gpus);
                mib += static_cast<long>(holders[i].memory.mib());
            }
        }
        const int size = gpus >= need.gpus ? std::popcount(subset) : none;
        for_gpus = std::min(for_gpus, size);
        for_both = std::min(for_both, mib >= static_cast<long>(need.mib) ? size : none);
    }
    return for_both == for_gpus && for_gpus != none ? for_gpus : 0;
}

} // namespace

TEST_CASE("reclaim prefers a job that can be requeued, then the youngest") {
    QueueBuilder jobs;
    jobs.running(external, {.gpus = 1});
    jobs.running(external, {.gpus = 1});
    jobs.waiting(member, {.gpus = 1});
    CHECK(victims(jobs) == std::vector{2U});
    jobs.queue[1].requeueable = false;
    CHECK(victims(jobs) == std::vector{1U});
    CHECK(victims(jobs, {{"works", noon + 30min, noon + 2h, 8}}).empty());
    CHECK(victims(jobs, {{"works", noon + 1h, noon + 2h, 8}}).size() == 1);
}

TEST_CASE("reclaim takes the model that was asked for, and counts GPUs that are coming free") {
    QueueBuilder jobs;
    jobs.pool.machine.gpus = {{"a100", 1}, {"t4", 2}};
    jobs.running(external, {.gpus = 1, .model = "a100"});
    jobs.running(external, {.gpus = 1, .model = "t4"});
    jobs.waiting(member, {.gpus = 1, .model = "a100"});
    CHECK(victims(jobs) == std::vector{1U});
    jobs.queue[0].state = JobState::completing;
    CHECK(victims(jobs).empty());
}

TEST_CASE("reclaim kills exactly as few as a search of every subset finds") {
    std::mt19937 random(3);
    const auto below = [&](unsigned limit) { return static_cast<unsigned>(random() % limit); };
    int reclaims = 0;
    for (int round = 0; round < 3000; ++round) {
        QueueBuilder jobs;
        jobs.pool.machine = {"burro", 64, Bytes::from_mib(40000), {{"", 8}}};
        unsigned free_gpus = 8;
        long free_mib = 40000;
        while (free_gpus > 0 && below(8) > 0) {
            const auto& job = jobs.running(below(5) == 0 ? member : external,
                                           {1, 500ULL * (1 + below(9)), 1 + below(std::min(free_gpus, 3U))});
            free_gpus -= total(job.gpus);
            free_mib -= static_cast<long>(job.memory.mib());
        }
        const Queue holders = jobs.queue;
        const Size need{1, 2000ULL * (1 + below(19)), 1 + below(8)};
        jobs.waiting(member, need);

        const int expected = fewest_victims(holders, need, free_gpus, free_mib);
        REQUIRE(static_cast<int>(victims(jobs).size()) == expected);
        reclaims += expected > 0 ? 1 : 0;
    }
    CHECK(reclaims > 300);
}

TEST_CASE("memory is reclaimed only where the policy says so, from as few jobs as will do") {
    QueueBuilder jobs;
    for (const unsigned mib : {3000U, 6000U, 3000U}) {
        jobs.running(external, {.mib = mib});
    }
    jobs.waiting(member, {.mib = 17000});
    CHECK(victims(jobs).empty());
    jobs.pool = open_pool("memory: {reclaim: true}");
    CHECK(victims(jobs) == std::vector{2U});
}

TEST_CASE("nothing is reclaimed for a job that lacks a licence or another resource too, or is at its owner's limit") {
    QueueBuilder jobs;
    jobs.pool.machine.other_gres = {{"fpga", 1}};
    jobs.running(external, {.gpus = 2});
    jobs.running(member, {}).others = {{"fpga", 1}};
    jobs.waiting(member, {.gpus = 1});
    PoolState pool_state{jobs.pool, jobs.queue, noon, {}, {{"license/matlab", 0}}};
    CHECK(schedule_now(pool_state).victims.size() == 1);
    SECTION("what it asks for") {
        jobs.queue.back().others = {{GENERATE("fpga", "license/matlab"), 1}};
    }
    SECTION("its owner's limit") {
        pool_state.owner_limits = {{.owner = Uid{}, .account = "burro-members", .most_jobs = 1}};
    }
    CHECK(schedule_now(pool_state).victims.empty());
}
