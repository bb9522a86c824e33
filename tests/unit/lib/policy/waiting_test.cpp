#include "burro/policy/waiting.hpp"
#include "pools.hpp"

#include "catch.hpp"

#include <algorithm>

using namespace burro;
using namespace burro::test;
using namespace std::chrono_literals;

namespace {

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
    CHECK_THAT(about_last(jobs), has_text("1 waiting job ahead of it. First in line is job 3"));
    CHECK_THAT(about_last(jobs, {{"tuning", noon + 31min, noon + 2h, 8}}), has_text("With -t 00:30:00 or less"));
}

TEST_CASE("a GPU of another model is no help") {
    QueueBuilder jobs;
    jobs.pool.machine.gpus = {{"a100", 1}, {"t4", 1}};
    jobs.running(member, {.gpus = 1, .model = "a100"});
    jobs.waiting(member, {.gpus = 1, .model = "a100"});
    CHECK_THAT(about_last(jobs), has_text("too few of that model"));
    CHECK(about_last(jobs).ends_with("| "));
}
