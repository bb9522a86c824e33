#include "burro/efficiency/recorded_usage.hpp"

#include "burro/efficiency/efficiency.hpp"
#include "burro/efficiency/js1.hpp"
#include "catch.hpp"
#include "lib/slurm/accounting/slices.hpp"

#include <random>

using namespace burro;
using namespace burro::accounting;

namespace {

Timestamp at(unsigned long second) {
    return Timestamp{Seconds{1000 + second}};
}

StepRecord srun(unsigned long start, unsigned long end, std::uint64_t mib) {
    return {.from_srun = true, .start = at(start), .end = at(end), .sum_of_task_peaks = Bytes::from_mib(mib)};
}

JobRecord job_with(std::vector<StepRecord> steps) {
    return {.state = JobState::completed,
            .start = at(0),
            .running_time = Seconds{100},
            .cpus = 2,
            .memory = Bytes::from_mib(1000),
            .steps = std::move(steps)};
}

NodeUsage figures(const JobRecord& job) {
    return usage_from_steps(job).nodes.at(0);
}

} // namespace

TEST_CASE("steps add up only while they overlap") {
    CHECK(figures(job_with({srun(0, 51, 300), srun(50, 100, 200)})).peak_memory == Bytes::from_mib(300));
    CHECK(figures(job_with({srun(0, 60, 300), srun(50, 100, 200)})).peak_memory == Bytes::from_mib(500));
    CHECK(figures(job_with({srun(5, 5, 300), srun(5, 5, 200)})).peak_memory == Bytes::from_mib(300));
    CHECK(figures(job_with({srun(0, 60, 800), srun(50, 100, 700)})).peak_memory == Bytes::from_mib(1000));
    CHECK(figures(job_with({srun(0, 60, 1200)})).peak_memory == Bytes::from_mib(1200));
}

TEST_CASE("a job's peak lies between its largest step and its bound, in any order of steps") {
    std::mt19937 random(4);
    for (int round = 0; round < 300; ++round) {
        std::vector<StepRecord> steps(1 + random() % 8);
        Bytes largest;
        Bytes sum;
        for (auto& step : steps) {
            const auto start = random() % 20;
            step = srun(start, start + random() % 10, 1 + random() % 400);
            step.from_srun = random() % 4 != 0;
            largest = std::max(largest, *step.sum_of_task_peaks);
            sum += *step.sum_of_task_peaks;
        }
        const auto node = figures(job_with(steps));
        CHECK((largest <= node.peak_memory && node.peak_memory <= node.peak_memory_bound));
        CHECK(node.peak_memory_bound <= sum);
        std::ranges::shuffle(steps, random);
        CHECK(figures(job_with(steps)) == node);
    }
}

TEST_CASE("CPU time that only Slurm's samples saw is counted, but cannot be split") {
    auto step = srun(0, 100, 1);
    step.user_time = Seconds{3};
    step.polled_cpu_time = Seconds{150};
    CHECK(efficiency(usage_from_steps(job_with({step}))).cpu.fraction() == 0.75);
    CHECK(!figures(job_with({step})).user_time);
}

TEST_CASE("steps that recorded nothing give unknown figures") {
    CHECK(!figures(job_with({})).cpu_time);
    CHECK(!figures(job_with({StepRecord{}})).cpu_time);
    CHECK(!figures(job_with({srun(0, 1, 0)})).peak_memory);
    auto lost = job_with({srun(0, 10, 5), StepRecord{}});
    CHECK(figures(lost).cpu_time);
    lost.state = JobState::node_fail;
    CHECK(!figures(lost).cpu_time);
}

TEST_CASE("a summary is completed from the record, and ignored while the job runs again") {
    auto job = job_with({});
    job.admin_comment = encode_js1({.nodes = {{.cpu_time = Seconds{50}}}});
    CHECK(efficiency(usage_from_summary(job).value()).cpu.fraction() == 0.25);
    job.state = JobState::running;
    CHECK(!usage_from_summary(job));
}

TEST_CASE("slices cover their period exactly, in few requests") {
    std::mt19937 random(2);
    for (int round = 0; round < 200; ++round) {
        const Slice period{at(0), at(1 + random() % (2UL << (round % 31)))};
        const bool busy = round % 31 < 12;
        Slicer slicer(period);
        Timestamp reached = period.until;
        int requests = 0;
        for (; !slicer.done(); ++requests) {
            const auto slice = slicer.next();
            REQUIRE((slice.until == reached && slice.since < slice.until));
            reached = slice.since;
            slicer.learn(slice, busy ? random() % 100000 : 0);
        }
        CHECK(reached == period.since);
        CHECK((busy || requests < 80));
    }
}
