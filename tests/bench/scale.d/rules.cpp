// Times the pure rules on the applied policy and a made-up queue. Usage: bench_rules JOBS

#include "burro/host/command.hpp"
#include "burro/ipc/published.hpp"
#include "burro/policy/routing.hpp"
#include "burro/policy/schedule.hpp"
#include "burro/policy/sorted_queue.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <random>

namespace {

using namespace burro;

template <typename Action>
void report(std::string_view label, std::size_t runs, const Action& action) {
    std::vector<double> times;
    while (times.size() < runs) {
        const auto start = std::chrono::steady_clock::now();
        action();
        times.push_back(std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count());
    }
    std::ranges::sort(times);
    fmt::print("{:<52} median {:>10.1f} us\n", label, times[runs / 2]);
}

/// External jobs hold each GPU of `pool`. Half of the others wait there, and the rest all over the cluster.
Queue made_up_queue(const Cluster& cluster, const Pool& pool, std::uint32_t count) {
    std::mt19937 random(1);
    Queue queue;
    for (std::uint32_t id = 1; id <= count; ++id) {
        const bool runs = id <= total(pool.machine.gpus);
        const Pool& home = runs || id % 2 == 0 ? pool : cluster.pools[random() % cluster.pools.size()];
        const auto user = runs || random() % 2 == 0 ? UserClass::external : UserClass::member;
        queue.push_back({.id = JobId{id},
                         .account = home.account(user),
                         .partition = home.batch_partition(user),
                         .nodes = runs ? pool.machine.name : "",
                         .state = runs ? JobState::running : JobState::pending,
                         .wait = QueuedJob::Wait::resources,
                         .priority = {static_cast<std::uint32_t>(1 + random() % 100'000)},
                         .requeueable = true,
                         .cpus = static_cast<unsigned>(1 + random() % 8),
                         .memory = Bytes::from_mib(1000 + random() % 8000),
                         .gpus = {{"", runs ? 1 : 3}},
                         .ends = now() + Minutes{60},
                         .time_limit = Minutes{60}});
    }
    return queue;
}

int run(std::uint32_t jobs) {
    const Cluster cluster = applied_cluster();
    const Pool& pool = cluster.pools.back();
    const UserClassLookup user_class_in = [&](const Pool& each) {
        return &each == &pool ? UserClass::member : UserClass::external;
    };
    report("reading the snapshot", 11, applied_cluster);
    report("judging a job for the last pool", 1001, [&] {
        std::get<Admission>(judge_submission(cluster, user_class_in,
                                             {.partition = pool.policy.batch.partition, .gres_per_node = "gpu:1"}));
    });
    report("judging a job for an ordinary partition", 1001, [&] {
        std::get<Placement>(judge_submission(cluster, user_class_in, {.partition = "compute", .nodes = 100}));
    });

    const Queue queue = made_up_queue(cluster, pool, jobs);
    report("choosing GPU victims", 11, [&] { schedule_now({pool, queue, now()}).claimant.value(); });
    report("foreseeing the starts in one pool", 5, [&] { forecast({pool, queue, now()}); });
    constexpr std::size_t runs = 5;
    std::vector<Queue> copies(runs, queue);
    std::vector<std::map<std::string, Queue>> results;
    report("dividing the queue among the pools", runs,
           [&] { results.push_back(queues_by_pool(cluster.pools, std::move(copies.at(results.size())))); });
    report("backfilling in every pool", runs, [&] {
        for (const Pool& each : cluster.pools) {
            schedule_now({each, results.front().at(each.policy.pool), now()});
        }
    });
    return 0;
}

} // namespace

int main(int argc, char** argv) {
    return guarded_main("bench_rules",
                        [&] { return run(parse_number<std::uint32_t>(argc == 2 ? argv[1] : "").value()); });
}
