#include "burro/monitoring/plot.hpp"
#include "catch.hpp"
#include "pools.hpp"

#include <cmath>
#include <random>

using namespace burro;
using namespace std::chrono_literals;
using namespace burro::test;

TEST_CASE("a plot keeps the mean and the last six hours, however the readings fall") {
    std::minstd_rand random(8);
    Plot plot;
    WallTime time = noon;
    double area = 0;
    while (time < noon + 6h) {
        const std::chrono::milliseconds span{random() % 20'000 + 1};
        const double value = static_cast<double>(random() % 100) / 100;
        plot.add(time, time + span, value);
        area += value * FractionalSeconds(span).count();
        time += span;
    }
    double drawn = 0;
    WallTime step_start = plot.start();
    for (const auto mean : plot.means()) {
        drawn += mean.value() * FractionalSeconds(std::min<WallTime::duration>(plot.step(), time - step_start)).count();
        step_start += plot.step();
    }
    CHECK(std::abs(drawn / area - 1) < 1e-4);

    plot.add(time + 30h, time + 30h + 1s, 0.5);
    plot.add(noon, noon + 1s, 1); // the clock was set back
    const auto means = plot.means();
    CHECK(means.size() == 120);
    CHECK(std::ranges::count(means, std::optional<double>{}) >= 118);
    CHECK(means.back() == 0.5);
}
