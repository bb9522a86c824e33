#include "burro/monitoring/page.hpp"
#include "catch.hpp"
#include "pools.hpp"

#include <nlohmann/json.hpp>

using namespace burro;
using namespace std::chrono_literals;
using namespace burro::test;

namespace {

JobReading reading(unsigned job, unsigned owner, double ran, double cpu_seconds) {
    return {.job = JobId{job},
            .owner = Uid{owner},
            .running_time = FractionalSeconds{ran},
            .usage = {.cpus = 2, .allocated_memory = Bytes{1000}, .cpu_time = FractionalSeconds{cpu_seconds}},
            .memory = {.used = Bytes{250}}};
}

} // namespace

TEST_CASE("the page shows live shares, and hides what is private") {
    QueueView queue_view{.node = {"burro", {8, Bytes{4000}, 2}}, .privacy = {.jobs = true, .nodes = false}};
    queue_view.running = {{.id = JobId{1}, .name = "mine", .owner = Uid{11}, .user = "ann"},
                          {.id = JobId{2}, .name = "secret", .owner = Uid{12}, .user = "bob"}};
    queue_view.waiting = {{.id = JobId{3}, .name = "secret", .owner = Uid{12}, .user = "bob"}};
    queue_view.waiting_counts[Uid{12}] = 7;
    const std::vector<GpuStatus> gpus{{.model = "secret", .load = 0.9, .holder = JobId{2}}};
    Page page;
    page.set(nlohmann::json(queue_view).get<QueueView>(), noon);
    page.add({noon, {reading(1, 11, 100, 0), reading(2, 12, 100, 0)}, gpus});
    // The first job was paused for half of these ten seconds.
    page.add(nlohmann::json(Readings{noon + 10s, {reading(1, 11, 105, 7.5), reading(2, 12, 110, 2.1)}, gpus})
                 .get<Readings>());

    const auto own = page.json({Uid{11}});
    CHECK_THAT(own, has_text(R"("cpu":{"now":75,"overall":4,"plot":"4b4b4b4b")"));
    CHECK_THAT(own, has_text(R"("waiting_count":0)"));
    for (const char* hidden : {"secret", "bob", R"("now":12)", R"("now":90)"}) {
        CHECK_THAT(own, !has_text(hidden));
        CHECK_THAT(page.json({Uid{11}, true}), has_text(hidden));
    }
    CHECK_THAT(page.json({}), !has_text("mine"));
    queue_view.privacy = {.jobs = false, .nodes = true};
    page.set(queue_view, noon);
    CHECK_THAT(page.json({}), has_text(R"("node":null)"));
}
