#include "catch.hpp"
#include "slurmctld_model.hpp"
#include "tools/burrod/control/backfiller.hpp"

using namespace burro;
using namespace burro::test;
using namespace std::chrono_literals;

TEST_CASE("a job that may pass is lifted, and loses that if Slurm refuses it or the daemon stops") {
    SlurmctldModel slurmctld;
    QueueBuilder& jobs = slurmctld.jobs;
    jobs.running(member, {.cpus = 2});
    jobs.waiting(member, {.cpus = 8});
    jobs.waiting(member, {.cpus = 1, .limit = 5min});
    for (auto& job : jobs.queue) {
        job.priority.site_factor = jobs.pool.priorities.value_of(own_rank(jobs.pool, job));
    }
    Backfiller backfiller(slurmctld);
    const auto at = [&](Seconds time) {
        const PoolState state{jobs.pool, jobs.queue, slurmctld.now = noon + time};
        backfiller.act(state, schedule_now(state));
        return slurmctld.take_done();
    };
    CHECK(at(0s) == Strings{"lift 3"});
    CHECK(at(1s).empty());
    SECTION("refused") {
        CHECK(at(7s) == Strings{"rank 3"});
        CHECK(at(40s) == Strings{"lift 3"});
    }
    SECTION("stopped") {
        backfiller.stop(slurmctld.cluster(), noon + 2s);
        CHECK(slurmctld.take_done() == Strings{"rank 3"});
        CHECK(at(3s).empty());
    }
}
