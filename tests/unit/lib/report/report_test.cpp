#include "burro/report/advice.hpp"
#include "burro/report/lookup.hpp"
#include "burro/report/mail.hpp"
#include "catch.hpp"
#include "sizes.hpp"

using namespace burro;
using namespace std::chrono_literals;

namespace {

/// A job that used what it asked for.
JobReport good_job() {
    const FractionalSeconds hour = 1h;
    const NodeUsage node{.cpus = 16,
                         .allocated_memory = gib(120),
                         .peak_memory = gib(45),
                         .peak_memory_bound = gib(60),
                         .cpu_time = 172.33 * hour,
                         .user_time = 170.77 * hour,
                         .system_time = 1.56 * hour};
    return {{.display_id = "7",
             .account = Pool{}.account(UserClass::member),
             .partition = "batch",
             .state = JobState::completed,
             .time_limit = 24h,
             .cpus = 16,
             .memory = gib(120)},
            {.running_time = 17.86 * hour, .nodes = {node}}};
}

const Pool big_pool{.machine = {.cpus = 64, .memory = gib(200)}};

std::string advice_for(const JobReport& report) {
    return join(advise({&report, 1}, big_pool), " ");
}

} // namespace

TEST_CASE("the report's figures follow the definitions, and a good job gets no advice") {
    const auto text = report_text(good_job(), big_pool);
    for (const char* part : {"170.77 CPU-hours", " 59.76% ", " 0.55% ", "37.50% of 120.00 GB", "17:51:36"}) {
        CHECK_THAT(text, has_text(part));
    }
    CHECK(advice_for(good_job()).empty());
}

TEST_CASE("what is unknown is not 0, and users' text stays in the box") {
    const auto text = report_text({{.display_id = "7"}, {}}, {}, {{"Name", "a\n\x1b[2J"}});
    CHECK(text.find("0.00") == std::string::npos);
    CHECK_THAT(text, has_text("a\\n\\x1b[2J"));
    for (const auto& line : split_list(text, '\n')) {
        CHECK((line.size() == 76 && line.front() == '#' && line.back() == '#'));
    }
    CHECK_THAT(report_json({{.name = "\xff"}, {}}, {}), has_text("\"peak_memory_bytes\":null"));
}

TEST_CASE("advice on memory comes from the bound, of a completed and measured job") {
    auto report = good_job();
    auto& node = report.usage.nodes[0];
    node.peak_memory = gib(1);
    CHECK(advice_for(report).empty());
    node.peak_memory_bound = gib(8);
    CHECK_THAT(advice_for(report), has_text("--mem=11G is enough"));
    const std::vector tasks{report, good_job()};
    CHECK(advise(tasks, big_pool).empty());
    report.job.state = JobState::failed;
    CHECK(advice_for(report).empty());
    report.job.state = JobState::completed;
    report.usage.source = UsageSource::slurm;
    CHECK(advice_for(report).empty());
}

TEST_CASE("advice after a kill keeps within the pool's limits") {
    auto report = good_job();
    report.job.state = JobState::out_of_memory;
    CHECK_THAT(advice_for(report), has_text("on its srun line"));
    report.usage.nodes[0].peak_memory_bound = gib(120);
    CHECK_THAT(advice_for(report), has_text("--mem=200G"));
    report.usage.nodes[0].oom_kills = 0;
    CHECK_THAT(advice_for(report), has_text("whole machine"));
    report.job.state = JobState::timeout;
    CHECK_THAT(advice_for(report), has_text("-t 2-00:00:00."));
    report.job.time_limit = std::chrono::days{7};
    CHECK_THAT(advice_for(report), has_text("save checkpoints"));
    report.job.time_limit = std::chrono::days{2};
    const Pool public_pool{.policy = {.profile = Profile::public_machine}, .machine = big_pool.machine};
    report.job.account = public_pool.account(UserClass::member);
    CHECK_THAT(advise({&report, 1}, public_pool).at(0), has_text("-t 4-00:00:00 --qos=long"));
}

TEST_CASE("advice on CPUs and time blames the user only for what the user chose") {
    auto report = good_job();
    auto& node = report.usage.nodes[0];
    node.cpu_time = *report.usage.running_time * 3;
    CHECK_THAT(advice_for(report), has_text("Try -n 1 -c 5, or for separate tasks -n 5 -c 1."));
    node.cpu_time = report.usage.running_time;
    CHECK_THAT(advice_for(report), has_text("serial program"));
    node.core_wait = *report.usage.running_time / 2;
    CHECK(advice_for(report).empty());
    node.core_wait.reset();
    report.job.requested_cpus = 1;
    CHECK(advice_for(report).empty());
    report.usage.running_time = 50min;
    CHECK_THAT(advice_for(report), has_text("-t 02:00:00"));
    report.job.time_limit = big_pool.policy.batch.default_time;
    CHECK(advice_for(report).empty());
}

TEST_CASE("an idle GPU earns advice, and an unknown one does not") {
    auto report = good_job();
    report.job.gpus = 1;
    report.usage.nodes[0].gpus = {{.minor = "0"}};
    CHECK(advice_for(report).empty());
    report.usage.nodes[0].gpus[0].utilisation = 0;
    CHECK_THAT(advice_for(report), has_text("The GPU was idle"));
}
