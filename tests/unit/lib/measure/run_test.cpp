#include "burro/efficiency/js1.hpp"
#include "burro/efficiency/measurement_line.hpp"
#include "burro/measure/run.hpp"
#include "catch.hpp"

using namespace burro;
using namespace std::chrono_literals;
using Action = SummaryPlan::Action;

namespace {

Measurement measurement_on(const std::string& node, double cpu_seconds) {
    return {JobId{7},
            Uid{1000},
            Timestamp{1001s},
            {.running_time = 100s, .nodes = {{.name = node, .cpus = 2, .cpu_time = FractionalSeconds{cpu_seconds}}}}};
}

accounting::JobRecord ended_run() {
    return {.id = JobId{7},
            .partition = "batch",
            .nodes = "a",
            .state = JobState::completed,
            .start = Timestamp{1000s},
            .end = Timestamp{1100s},
            .suspended_time = 30s};
}

} // namespace

TEST_CASE("a job's cgroup is found under any of Slurm's names for it") {
    const auto place = step_place("0::/a.slice/n1_slurmstepd.scope/s8FXR1T2Z3A4B5/step_batch/slurm\n");
    CHECK(place->job == "/sys/fs/cgroup/a.slice/n1_slurmstepd.scope/s8FXR1T2Z3A4B5");
    CHECK(place->step == "step_batch");
    CHECK_FALSE(step_place("10::/slurm/uid_1/job_2/step_0\n0::/system.slice/slurmd.service\n"));
}

TEST_CASE("suspension counts neither as running time nor against a GPU") {
    const Instant start{1h};
    Run run{.start = start, .watched = true};
    run.gpus[0] = GpuReading{.minor = 3};
    run.add({.minor = 3, .span = 10s, .busy = 5s});
    run.add({.minor = 4, .span = 10s});
    run.set_frozen(true, start + 10s);
    run.add({.minor = 3, .span = 20s});
    CHECK(run.usage(start + 15s).suspended_time == 5s);
    run.finish(start + 30s);
    const auto usage = run.usage(start + 60s);
    CHECK(usage.running_time == 10s);
    CHECK(usage.suspended_time == 20s);
    CHECK(usage.nodes[0].gpus[0].utilisation == 0.5);
}

TEST_CASE("a peak that nobody sampled is unknown when cache may have hidden it") {
    Run run;
    run.memory.add(
        {.cache = Bytes::from_mib(500), .high_water = Bytes::from_mib(600), .faulted = Bytes::from_mib(400)});
    CHECK_FALSE(run.usage({}).nodes[0].peak_memory);
}

TEST_CASE("a measurement belongs only to the run in which it began") {
    auto run = ended_run();
    CHECK(mismatch(measurement_on("a", 1), run) == 1s);
    run.start = Timestamp{1050s};
    CHECK_FALSE(mismatch(measurement_on("a", 1), run));
    run.start = Timestamp{800s};
    run.end = Timestamp{900s};
    CHECK_FALSE(mismatch(measurement_on("a", 1), run));
}

TEST_CASE("a summary is written once, with Slurm's suspended time if the node missed it") {
    auto run = ended_run();
    const auto measurement = measurement_on("a", 1.23456);
    const auto plan = plan_summary(measurement, run);
    REQUIRE(plan.action == Action::write);
    run.admin_comment = plan.comment;
    CHECK(plan_summary(measurement, run).action == Action::done);
    CHECK(decode_js1(run.admin_comment)->running_time == 70s);
    CHECK(plan_summary(measurement_on("a", 9), run).action == Action::wait);
}

TEST_CASE("no summary is written over another's comment, or before the record is whole") {
    auto run = ended_run();
    for (const char* comment : {"ticket 7", "JS1:Short", "JS1:damaged", " "}) {
        run.admin_comment = comment;
        CHECK(plan_summary(measurement_on("a", 1), run).action == Action::leave_alone);
    }
    run.partition.clear();
    CHECK(plan_summary(measurement_on("a", 1), run).action == Action::wait);
    run = ended_run();
    run.end.reset();
    CHECK(plan_summary(measurement_on("a", 1), run).action == Action::wait);
}

TEST_CASE("a spooled measurement reads back, and damage is refused") {
    const auto line = encode_measurement(measurement_on("a", 1));
    CHECK(line.starts_with("1 7 1000 1001 JS1:"));
    CHECK(decode_measurement(line).usage == measurement_on("a", 1).usage);
    CHECK_THROWS(decode_measurement(line.substr(0, 60)));
    CHECK_THROWS(decode_measurement("2" + line.substr(1)));
}
