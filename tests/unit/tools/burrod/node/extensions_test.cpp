#include "catch.hpp"
#include "scratch_root.hpp"
#include "slurmctld_model.hpp"
#include "tools/burrod/node/extensions.hpp"

using namespace burro;
using namespace burro::test;
using namespace std::chrono_literals;

TEST_CASE("a slowed job's limit grows within its bound, also across a restart, and shrinks when it is requeued") {
    const ScratchRoot root;
    SlurmctldModel slurmctld;
    const Pool& pool = slurmctld.jobs.pool = open_pool("weighted: {max_stretch: 2}");
    QueuedJob& job = slurmctld.jobs.running(external, {.limit = 10min});

    Extensions(slurmctld).add_loss(pool, job, 6min, noon);
    CHECK(job.time_limit == 16min);
    Extensions restarted(slurmctld);
    restarted.add_loss(pool, job, 1h, noon + 1min);
    CHECK(job.time_limit == 20min);

    job.state = JobState::pending;
    restarted.close_ended([](JobId) { return false; });
    CHECK(job.time_limit == 10min);
}
