#include "burro/policy/sorted_queue.hpp"
#include "catch.hpp"
#include "pools.hpp"

using namespace burro;
using namespace std::chrono_literals;
using namespace burro::test;

TEST_CASE("each pool gets the jobs that run on its node or wait in its partitions") {
    QueueBuilder jobs;
    jobs.running(external, {}).partition = "sites-own";
    jobs.waiting(member, {}).partition = "interactive,interactive2";
    jobs.waiting(external, {}).partition = "batch-ext";
    jobs.running(member, {}).nodes = "elsewhere";
    jobs.waiting(member, {}).partition = "sites-own";
    const auto queues = queues_by_pool({jobs.pool}, jobs.queue);
    std::vector<unsigned> ids;
    for (const auto& job : queues.at("burro")) {
        ids.push_back(raw(job.id));
    }
    CHECK(ids == std::vector{1U, 2U, 3U});
}
