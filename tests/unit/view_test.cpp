#include "burro/monitoring/history.hpp"
#include "burro/monitoring/page.hpp"
#include "burro/policy/waiting.hpp"
#include "pools.hpp"

#include "catch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <random>

using namespace burro;
using namespace burro::test;
using namespace std::chrono_literals;

namespace {

bool says(const std::string& text, std::string_view part) {
    return text.find(part) != std::string::npos;
}

std::string about_last(QueueBuilder& jobs, const std::vector<Reservation>& reservations = {}) {
    for (auto& job : jobs.queue) {
        job.label = std::to_string(raw(job.id));
        job.ends = noon + 1h * raw(job.id);
    }
    const PoolState pool_state{jobs.pool, jobs.queue, noon, reservations};
    const auto explanation = explain_job(jobs.queue.back(), &pool_state, [](Uid) { return "ann"; });
    return join(explanation.details, " ") + " | " + join(explanation.advice, " ");
}

std::string offer(const QueueBuilder& jobs, JobKind kind) {
    return as_options(headroom({jobs.pool, jobs.queue, noon}, kind, sort_queue(jobs.pool, jobs.queue).running),
                      jobs.pool);
}

JobReading reading(unsigned job, unsigned owner, double ran, double cpu_seconds) {
    return {.job = JobId{job},
            .owner = Uid{owner},
            .running_time = FractionalSeconds{ran},
            .usage = {.cpus = 2, .allocated_memory = Bytes{1000}, .cpu_time = FractionalSeconds{cpu_seconds}},
            .memory = {.used = Bytes{250}}};
}

} // namespace

TEST_CASE("each class is offered what the promises leave it") {
    QueueBuilder jobs;
    jobs.running(member, {.cpus = 2, .mib = 4096});
    jobs.running(external, {.cpus = 5, .mib = 10000, .gpus = 1});
    CHECK(offer(jobs, JobKind::member_batch) == "-n 6 --mem=9904M --gres=gpu:1 -t 7-00:00:00");
    CHECK(offer(jobs, JobKind::external_batch) == "-n 1 --mem=2000M --gres=gpu:1 -t 2-00:00:00");
    CHECK(offer(jobs, JobKind::interactive) == "-n 8 --mem=9904M --gres=gpu:1 -t 08:00:00");
    jobs.running(member, {.cpus = 5, .mib = 4}).partition = "interactive";
    jobs.running(member, {.cpus = 6, .mib = 4}).partition = "interactive";
    CHECK(offer(jobs, JobKind::interactive).starts_with("-n 3 "));
}

TEST_CASE("a wait names what is lacking, who holds it and when there is room") {
    QueueBuilder jobs;
    jobs.running(member, {.mib = 8192});
    jobs.running(member, {.mib = 12288});
    jobs.waiting(member, {.mib = 16384});
    CHECK(about_last(jobs) == "It needs 16G of memory, and could have 3520M now. In its way: job 2 of ann (12G), job 1 "
                              "of ann (8G). If every job uses all of its time limit, it starts in 2 hours. | There "
                              "is room now for a job with -n 1 --mem=3520M -t 01:00:00.");
    jobs.waiting(external, {.mib = 4000});
    CHECK(says(about_last(jobs), "1 waiting job ahead of it. First in line is job 3"));
    CHECK(says(about_last(jobs, {{"tuning", noon + 31min, noon + 2h, 8}}), "With -t 00:30:00 or less"));
}

TEST_CASE("a GPU of another model is no help") {
    QueueBuilder jobs;
    jobs.pool.machine.gpus = {{"a100", 1}, {"t4", 1}};
    jobs.running(member, {.gpus = 1, .model = "a100"});
    jobs.waiting(member, {.gpus = 1, .model = "a100"});
    CHECK(says(about_last(jobs), "too few of that model"));
    CHECK(about_last(jobs).ends_with("| "));
}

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

TEST_CASE("the page shows live shares, and hides what is private") {
    QueueView queue_view{.node = {"burro", {8, Bytes{4000}, 2}}, .privacy = {.jobs = true, .nodes = false}};
    queue_view.running = {{.id = JobId{1}, .name = "mine", .owner = Uid{11}, .user = "ann"},
                          {.id = JobId{2}, .name = "secret", .owner = Uid{12}, .user = "bob"}};
    queue_view.waiting = {{.id = JobId{3}, .name = "secret", .owner = Uid{12}, .user = "bob"}};
    queue_view.waiting_counts[Uid{12}] = 7;
    const std::vector<GpuStatus> gpus{{.model = "secret", .load = 0.9, .holder = JobId{2}}};
    Page page;
    page.set(decode_queue_view(encode_queue_view(queue_view)), noon);
    page.add({noon, {reading(1, 11, 100, 0), reading(2, 12, 100, 0)}, gpus});
    // The first job was paused for half of these ten seconds.
    page.add(
        decode_readings(encode_readings({noon + 10s, {reading(1, 11, 105, 7.5), reading(2, 12, 110, 2.1)}, gpus})));

    const auto own = page.json({Uid{11}});
    CHECK(says(own, R"("cpu":{"now":75,"overall":4,"plot":"4b4b4b4b")"));
    CHECK(says(own, R"("waiting_count":0)"));
    for (const char* hidden : {"secret", "bob", R"("now":12)", R"("now":90)"}) {
        CHECK(!says(own, hidden));
        CHECK(says(page.json({Uid{11}, true}), hidden));
    }
    CHECK(!says(page.json({}), "mine"));
    queue_view.privacy = {.jobs = false, .nodes = true};
    page.set(queue_view, noon);
    CHECK(says(page.json({}), R"("node":null)"));
}

TEST_CASE("Prometheus's figures count only if they cover the run") {
    accounting::JobRecord run{.id = JobId{7}, .start = noon, .end = noon + 100s, .running_time = 100s, .cpus = 2};
    const auto usage = [&](const std::string& running) {
        Strings series;
        for (const auto& [figure, value] : {std::pair<std::string, std::string>{"cpu", "150"},
                                            {"cpus", "2"},
                                            {"memory", "NaN"},
                                            {"running", running}}) {
            series.push_back(
                fmt::format(R"({{"metric":{{"instance":"n1:9306","figure":"{}"}},"value":[0,"{}"]}})", figure, value));
        }
        return history_in({R"({"data":{"result":[)" + join(series, ",") + "]}}", R"({"data":{"result":[]}})"}, run,
                          noon)
            .usage;
    };
    CHECK(efficiency(usage("99").value()).cpu.fraction() == 0.75);
    CHECK(!usage("99").value().nodes.at(0).allocated_memory);
    CHECK(!usage("60"));
    run.cpus = 4;
    CHECK(!usage("99"));
    CHECK_THROWS(history_in({"<html>", "<html>"}, run, noon));
}
