#include "burro/ipc/event_counter.hpp"
#include "catch.hpp"
#include "scratch_root.hpp"
#include "slurmctld_model.hpp"
#include "tools/burrod/control/reclaimer.hpp"

using namespace burro;
using namespace burro::test;
using namespace std::chrono_literals;

namespace {

/// Job 1 is external and holds both GPUs; job 2 is a member's and wants one.
struct Contest {
    ScratchRoot root;
    SlurmctldModel slurmctld;
    std::optional<Reclaimer> reclaimer{std::in_place, slurmctld};

    explicit Contest(const std::string& policy = "") {
        slurmctld.jobs.pool = open_pool(policy);
        slurmctld.jobs.running(external, {.gpus = 2}).started = noon - 1min;
        slurmctld.jobs.waiting(member, {.gpus = 1}).label = "2";
    }

    Strings at(Seconds time) {
        slurmctld.now = noon + time;
        reclaimer->act(slurmctld.cluster(), slurmctld.jobs.pool, true, slurmctld.now);
        return slurmctld.take_done();
    }
};

} // namespace

TEST_CASE("a victim has the grace, then its own signal, then at most a minute") {
    Contest contest("gpu: {reclaim_grace: 30s}");
    contest.slurmctld.warnings[JobId{1}] = {.signal = 12, .ahead = 90s};
    CHECK(contest.at(0s) == Strings{"tell 1"});
    CHECK(contest.at(29s).empty());
    CHECK(contest.at(30s) == Strings{"signal 1"});
    CHECK(contest.at(89s).empty());
    CHECK(contest.at(90s) == Strings{"evict 1"});
    CHECK(count_of(EventCounter::requeued_for_gpu) == 1);
}

TEST_CASE("a victim is spared if the member's job is held during the grace") {
    Contest contest("gpu: {reclaim_grace: 30s}");
    contest.at(0s);
    contest.slurmctld.record_of(JobId{2}).wait = QueuedJob::Wait::held;
    CHECK(contest.at(30s).empty());
}

TEST_CASE("a victim that ends at its own signal is requeued") {
    Contest contest;
    contest.slurmctld.warnings[JobId{1}] = {.signal = 12, .ahead = 90s};
    contest.at(0s);
    contest.slurmctld.jobs.queue.erase(contest.slurmctld.jobs.queue.begin());
    CHECK(contest.at(5s) == Strings{"requeue 1"});
}

TEST_CASE("a job that did not start after its victims had gone gets no more, also after a restart") {
    Contest contest;
    CHECK(contest.at(0s) == Strings{"evict 1"});
    QueuedJob& next = contest.slurmctld.jobs.running(external, {.gpus = 2});
    next.id = JobId{3};
    next.started = noon + 5s;
    contest.reclaimer.emplace(contest.slurmctld);
    CHECK(contest.at(10s).empty());
}
