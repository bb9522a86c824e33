#include "burro/policy/weights.hpp"
#include "catch.hpp"
#include "pools.hpp"

using namespace burro;
using namespace burro::test;
using namespace std::chrono_literals;

TEST_CASE("two ready threads are two busy CPUs, also while the kernel stacks them on one") {
    CHECK(busy_cpus({.span = 10s, .used = 1s, .waited = 9s, .wanted = 20s}, 2) == Approx(2));
    CHECK(busy_cpus({.span = 10s, .used = 1s, .waited = 9s, .wanted = 80s}, 2) == Approx(2));
    CHECK(busy_cpus({.span = 10s, .used = 1s, .waited = 9s, .wanted = 10s}, 2) == Approx(1));
}

TEST_CASE("a job loses all the time that its threads were denied, though moving them halves the pressure") {
    CHECK(time_lost({.span = 10s, .used = 2s, .waited = 4.5s, .wanted = 20s}, 2, 2).count() == Approx(9));
    // Threads that wait only for each other lose nothing to other jobs.
    CHECK(time_lost({.span = 10s, .used = 20s, .waited = 0s, .wanted = 80s}, 2, 2) == 0s);
    CHECK(time_lost({.span = 10s, .used = 1s, .waited = 0s, .wanted = 1s}, 2, 2) == 0s);
}

TEST_CASE("each contended CPU is split as the policy says, whatever the jobs' sizes") {
    Pool pool = open_pool("sharing: weighted");
    pool.machine.cpus = GENERATE(2U, 64U, 256U);
    const double ours = cpu_weight(pool, member, 1);
    const double theirs = 1.0 * cpu_weight(pool, external, pool.machine.cpus) / pool.machine.cpus;
    CHECK(ours / (ours + theirs) == Approx(0.9).margin(0.002));
    CHECK(cpu_weight(pool, member, pool.machine.cpus) == 10000);
    // One thread on eight CPUs, getting a tenth of a core, is one busy CPU; eight such threads are eight.
    CHECK(busy_cpus({10s, 1s, 9s}, 8) == Approx(1));
    CHECK(busy_cpus({10s, 8s, 9s}, 8) == Approx(8));
}

TEST_CASE("a limit grows by what was lost, within its bound and never into a reservation") {
    CHECK(time_lost({10s, 0s, 1s}, 8, 1) == 8s);
    CHECK(time_lost({10s, 0s, 9s}, 8, 0) == 0s);
    const Pool pool = open_pool("sharing: weighted\nweighted: {max_stretch: 2}");
    const QueuedJob job{.ends = noon, .time_limit = 70min};
    CHECK(extension_due(pool, job, 12.5min, 10min, {}) == 3min);
    CHECK(extension_due(pool, job, 500min, 10min, {}) == 50min);
    CHECK(extension_due(pool, job, 500min, 10min, {{"reboot", noon + 330s, noon + 1h, 8}}) == 5min);
    CHECK(extension_due(pool, job, 500min, 10min, {{"reboot", noon - 1min, noon + 1h, 8}}) == 0min);
    CHECK(extension_due(pool, job, 500min, 10min, {{"past", noon - 2h, noon - 1h, 8}}) == 50min);
}
