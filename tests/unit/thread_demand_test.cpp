#include "burro/policy/weights.hpp"
#include "catch.hpp"

using namespace burro;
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
