#include "burro/policy/admission.hpp"
#include "burro/policy/enrolment.hpp"
#include "pools.hpp"

#include "catch.hpp"

#include <random>

using namespace burro;
using namespace std::chrono_literals;

TEST_CASE("GPUs are found in every spelling") {
    for (const char* text : {"gpu:2", "gres:gpu:2", "gres/gpu:2", "gres/gpu=2", "gres:gres:gpu:02", "nic:1,gpu:2",
                             "gpu:1,gpu:2", "gpu:(null):2(IDX:0,1)", "gpu:2(S:0-1)"}) {
        CAPTURE(text);
        CHECK(parse_gres(text).gpus == GpuCounts{{"", 2}});
    }
    CHECK(parse_gres("gres/gpu:2080ti,gpu:a100=3").gpus == GpuCounts{{"2080ti", 1}, {"a100", 3}});
    CHECK(total(parse_gres("gpu:1k").gpus) == 1024);
    CHECK(total(parse_gres("gpu:18446744073709551617").gpus) > 1000);
    CHECK(parse_gres("gpu:0,gpumem:4,,").gpus.empty());
    CHECK(parse_gres("gres/shard:1").names_a_fraction);
}

TEST_CASE("a refusal for a GPU model offers one that exists") {
    Pool pool = test::open_pool();
    pool.machine.gpus = {{"a100", 1}, {"t4", 3}};
    const auto refusal = [&](const char* gres) {
        return std::get<Refusal>(judge_submission(pool, UserClass::member, {.gres_per_node = gres})).message;
    };
    CHECK_THAT(refusal("gpu:a100:2"), has_text("--gres=gpu:a100:1"));
    CHECK_THAT(refusal("gpu:h100"), has_text("--gres=gpu:1"));
    CHECK_THAT(refusal("mps:50"), has_text("--gres=gpu:1"));
}

TEST_CASE("a job gets whole cores, and what the site's defaults add") {
    Pool pool = test::open_pool();
    pool.machine.threads_per_core = 2;
    const auto size = [&](const JobRequest& request) {
        const Demand demand = demand_of(request, pool);
        return std::tuple(demand.cpus, demand.memory->mib(), total(demand.gres.gpus));
    };
    CHECK(size({}) == std::tuple(2U, 2000U, 0U));
    CHECK(size({.tasks = 3, .threads_per_core = 1}) == std::tuple(6U, 3000U, 0U));
    CHECK(size({.tasks = 2, .tasks_per_gpu = 1}) == std::tuple(2U, 2000U, 2U));
    CHECK_THAT(
        std::get<Refusal>(judge_submission(pool, UserClass::member, {.tasks = 5, .threads_per_core = 1})).message,
        has_text("Use at most -n 4"));
    pool.machine.default_cpus_per_gpu = 3;
    pool.machine.default_memory_per_gpu = Bytes::from_mib(500);
    CHECK(size({.gres_per_node = "gpu:2"}) == std::tuple(6U, 1000U, 2U));
}

TEST_CASE("someone unknown is external") {
    CHECK(std::get<Admission>(judge_submission(test::open_pool(), std::nullopt, {})).qos == "burro-external");
}

TEST_CASE("whatever is admitted, and then whatever update is accepted, is within the limits") {
    const Pool pool = test::open_pool();
    std::mt19937 random(2);
    const auto maybe = [&](auto& field,
                           std::initializer_list<typename std::decay_t<decltype(field)>::value_type> values) {
        if (random() % 4 == 0) {
            field = values.begin()[random() % values.size()];
        }
    };
    const auto random_request = [&] {
        using Per = JobRequest::Memory::Per;
        JobRequest request;
        maybe(request.partition, {"batch", "interactive", "interactive2,batch"});
        maybe(request.qos, {"long", "normal", "burro-member"});
        maybe(request.time_limit, {1min, 480min, 2880min, 2881min, 10081min, JobRequest::unlimited});
        maybe(request.tasks, {1, 4, 9, 0xfffffffd});
        maybe(request.cpus_per_task, {1, 2, 65533});
        maybe(request.gres_per_node, {"gpu", "gpu:0", "gpu:3"});
        maybe(request.memory, {{Per::node, {}}, {Per::cpu, Bytes::from_mib(3001)}, {Per::cpu, Bytes{1ULL << 60U}}});
        return request;
    };
    int accepted_updates = 0;
    for (int round = 0; round < 20000; ++round) {
        const auto user = round % 2 == 0 ? UserClass::member : UserClass::external;
        JobRequest job = random_request();
        const Decision decision = judge_submission(pool, user, job);
        const auto* admission = std::get_if<Admission>(&decision);
        if (admission == nullptr) {
            REQUIRE(std::holds_alternative<Refusal>(decision));
            continue;
        }
        job = merged(job, {.partition = admission->partition,
                           .account = admission->account,
                           .qos = admission->qos,
                           .time_limit = admission->time_limit});
        const bool had_gpu = !gpus_of(job).gpus.empty();
        if (const auto change = random_request(); std::holds_alternative<Admission>(judge_update(pool, job, change))) {
            job = merged(job, change);
            ++accepted_updates;
        }
        const bool interactive = job.partition->starts_with("interactive");
        const double cpus = 1.0 * job.tasks.value_or(1) * job.cpus_per_task.value_or(1);
        const double mib = !job.memory                   ? 1000 * cpus
                           : job.memory->size.count == 0 ? 24000
                                                         : cpus * static_cast<double>(job.memory->size.mib());
        REQUIRE(cpus <= 8);
        REQUIRE(mib <= (user == UserClass::member ? 24000 : 12000));
        REQUIRE(job.time_limit <= (interactive ? 8h : user == UserClass::member ? 168h : 48h));
        REQUIRE((user == UserClass::member || !interactive));
        REQUIRE(had_gpu == !gpus_of(job).gpus.empty());
    }
    CHECK(accepted_updates > 1000);
}
