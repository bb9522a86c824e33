#include "catch.hpp"
#include "pools.hpp"
#include "tools/burroctl/statement/tally.hpp"

#include <random>

using namespace burro;
using namespace std::chrono_literals;
using test::noon;

namespace {

struct Period {
    Pool pool = test::QueueBuilder().pool;
    Tally tally{pool, noon, noon + 10h};

    struct Times {
        Seconds eligible, start, end;
    };
    void add(UserClass user_class, unsigned cpus, unsigned gpus, Times times, JobState state = JobState::completed,
             const std::string& user = "") {
        const accounting::JobRecord job{.uid = Uid{static_cast<unsigned>(user.size())},
                                        .user = user,
                                        .account = pool.account(user_class),
                                        .partition = "batch",
                                        .state = state,
                                        .eligible = noon + times.eligible,
                                        .start = noon + times.start,
                                        .end = noon + times.end,
                                        .running_time = times.end - times.start,
                                        .cpus = cpus,
                                        .gpus = gpus};
        tally.add(job, {.running_time = job.running_time, .nodes = {{.cpus = cpus, .cpu_time = job.running_time}}});
    }
    [[nodiscard]] unsigned gpus() const { return total(pool.machine.gpus); }
};

} // namespace

TEST_CASE("a statement blames external jobs only for the waits that they cause") {
    Period period;
    period.add(UserClass::external, 2, period.gpus(), {0h, 0h, 2h}, JobState::requeued);
    period.add(UserClass::member, 1, period.gpus(), {1h, 2h, 4h});
    period.add(UserClass::member, 1, 1, {3h, 4h, 5h});
    // Its owner requeues this one, and nobody waits for it.
    period.add(UserClass::external, 1, 1, {6h, 6h, 7h}, JobState::requeued);
    const Statement statement = period.tally.finish();
    CHECK(statement.waits.total == 2h);
    CHECK(statement.waits.for_external_jobs == 1h);
    CHECK(statement.reclaims == 1);
    CHECK(statement.lost_to_reclaims.cpu == 4h);
    CHECK(statement.external.allocated.cpu == 5h);
    CHECK(statement.external.used.cpu == 3h);
    CHECK(statement.members.unmeasured_runs == 2);
}

TEST_CASE("a statement counts only the part of a run that is in its period") {
    const auto seed = GENERATE(range(0U, 20U));
    std::mt19937 random(seed);
    Period period;
    Seconds allocated{};
    Seconds waited{};
    for (int job = 0; job < 50; ++job) {
        std::array<Seconds, 3> times{};
        std::ranges::generate(times, [&] { return Seconds{random() % 60'000} - 3h; });
        std::ranges::sort(times);
        period.add(UserClass::member, 2, 0, {times[0], times[1], times[2]});
        const auto within = [](Seconds time) { return std::clamp<Seconds>(time, 0h, 10h); };
        waited += within(times[1]) - within(times[0]);
        allocated += 2 * (within(times[2]) - within(times[1]));
    }
    const Statement statement = period.tally.finish();
    CHECK(std::chrono::round<Seconds>(statement.members.allocated.cpu) == allocated);
    CHECK(std::chrono::round<Seconds>(statement.waits.total) == waited);
    CHECK(statement.waits.for_external_jobs == 0h);
}

TEST_CASE("a statement names who left most unused, and a name stays text") {
    Period period;
    period.add(UserClass::member, 2, 0, {0h, 0h, 1h}, JobState::completed, "small");
    period.add(UserClass::external, 8, 0, {0h, 0h, 1h}, JobState::completed, "<script>\x1b");
    const Statement statement = period.tally.finish();
    CHECK(statement.wasters.at(0).unused.cpu == 7h);
    CHECK(statement.wasters.at(1).user == "small");
    CHECK(statement_html(statement).find("<script>") == std::string::npos);
    CHECK(statement_text(statement).find("<script>\\x1b") != std::string::npos);
}
