#include "burro/report/needs.hpp"
#include "catch.hpp"

#include <random>

using namespace burro;
using namespace std::chrono_literals;

namespace {

JobReport run_of(double seconds, double mib, JobState state = JobState::completed) {
    const Bytes peak = Bytes::from_mib(static_cast<std::uint64_t>(mib));
    return {{.nodes = "burro",
             .state = state,
             .start = Timestamp{},
             .end = Timestamp{},
             .running_time = Seconds{static_cast<long>(seconds)},
             .time_limit = 48h,
             .cpus = 8,
             .memory = Bytes::from_mib(65536)},
            {.running_time = FractionalSeconds{seconds},
             .nodes = {{.cpus = 8, .peak_memory_bound = peak, .cpu_time = FractionalSeconds{seconds}}}}};
}

} // namespace

TEST_CASE("advice fits every past run, and the runs that it has not seen") {
    std::mt19937 random(7);
    const auto between = [&](double least, double most) { return std::uniform_real_distribution(least, most)(random); };
    unsigned advised = 0;
    unsigned killed = 0;
    for (int name = 0; name < 300; ++name) {
        std::lognormal_distribution seconds(between(4, 9), between(0.01, 0.8));
        std::lognormal_distribution mib(between(5, 9), between(0.01, 0.5));
        const auto seen = static_cast<std::size_t>(between(5, 60));
        std::vector<JobReport> runs;
        Needs needs;
        while (runs.size() < seen + 50) {
            const auto& [job, usage] = runs.emplace_back(run_of(seconds(random), mib(random)));
            if (runs.size() <= seen) {
                needs.add(job, usage);
            }
        }
        const auto request = needs.request();
        advised += request.memory && request.time ? 1U : 0U;
        for (const auto& [job, usage] : runs) {
            killed += (request.time && job.running_time > *request.time) ||
                              (request.memory && usage.nodes.front().peak_memory_bound > request.memory)
                          ? 1U
                          : 0U;
        }
    }
    CHECK(killed == 0);
    CHECK(advised > 150);
}

TEST_CASE("advice lowers nothing that a run lacked, or whose use is unknown") {
    const auto after = [](const JobReport& last) {
        Needs needs;
        for (std::size_t run = 0; run < fewest_runs_for_advice; ++run) {
            CHECK(!needs.request().time);
            needs.add(run_of(600, 1000).job, run_of(600, 1000).usage);
        }
        needs.add(last.job, last.usage);
        return needs.request();
    };
    const auto usual = after(run_of(600, 1000));
    CHECK(usual.cpus == 1U);
    CHECK(usual.memory == Bytes::from_mib(1400));
    CHECK(usual.time == 50min);
    CHECK(usual.saved_cpu_hours > 6.99);
    CHECK(!after(run_of(600, 1000, JobState::out_of_memory)).memory);
    CHECK(!after(run_of(600, 1000, JobState::timeout)).time);
    CHECK(after(run_of(600, 9000, JobState::failed)).memory > Bytes::from_mib(9000));
    auto sampled = run_of(600, 1000);
    sampled.usage.source = UsageSource::slurm;
    CHECK(!after(sampled).memory);
}
