#include "catch.hpp"
#include "slurmctld_model.hpp"
#include "tools/burrod/node/idle_gpus.hpp"

using namespace burro;
using namespace burro::test;
using namespace std::chrono_literals;

namespace {

struct Scene {
    SlurmctldModel slurmctld;
    IdleGpus watch{slurmctld};

    explicit Scene(const std::string& more = "", UserClass waiter = member) {
        slurmctld.jobs.pool = open_pool("gpu: {idle_after: 1h, idle_grace: 10m" + more + "}");
        slurmctld.jobs.running(member, {.gpus = 1});
        slurmctld.jobs.running(member, {.gpus = 1});
        slurmctld.jobs.waiting(waiter, {.gpus = 1});
    }
    Strings at(Seconds time, const std::map<JobId, Seconds>& idle_times) {
        Cluster cluster = slurmctld.cluster();
        cluster.here.node = "burro";
        watch.act(cluster, idle_times, noon + time);
        return slurmctld.take_done();
    }
};

const std::map<JobId, Seconds> both_idle{{JobId{1}, 2h}, {JobId{2}, 2h}};

} // namespace

TEST_CASE("only as many idle jobs end as the waiting one needs, and only after the grace") {
    Scene scene;
    CHECK(scene.at(0s, {{JobId{1}, 59min}}).empty());
    CHECK(scene.at(0s, both_idle) == Strings{"tell 1"});
    CHECK(scene.at(9min, both_idle).empty());
    CHECK(scene.at(10min, both_idle) == Strings{"cancel 1"});
}

TEST_CASE("use of the GPU, or not knowing it, takes the warning back") {
    Scene scene;
    scene.at(0s, both_idle);
    scene.at(5min, {});
    CHECK(scene.at(20min, both_idle) == Strings{"tell 1"});
}

TEST_CASE("an idle job stays if nobody needs its GPU, or the policy only reports") {
    Scene reporting(", idle_cancels: false");
    CHECK(reporting.at(0s, both_idle) == Strings{"tell 1"});
    CHECK(reporting.at(1h, both_idle).empty());
    CHECK(Scene("", external).at(0s, both_idle).empty());
    Scene with_a_free_gpu;
    with_a_free_gpu.slurmctld.unallocated_gpus = 1;
    CHECK(with_a_free_gpu.at(0s, both_idle).empty());
}
