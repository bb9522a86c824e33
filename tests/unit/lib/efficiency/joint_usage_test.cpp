#include "burro/efficiency/efficiency.hpp"
#include "burro/efficiency/joint_usage.hpp"
#include "burro/efficiency/js1.hpp"
#include "burro/efficiency/measurement_line.hpp"
#include "burro/report/report.hpp"
#include "catch.hpp"

#include <algorithm>
#include <random>

using namespace burro;
using namespace std::chrono_literals;
using Action = SummaryPlan::Action;
using Stage = Measurement::Stage;

namespace {

Measurement part_on(const std::string& node, double cpu_seconds, Stage stage = Stage::ended) {
    const NodeUsage row{
        .name = node, .cpus = 2, .peak_memory = Bytes::from_mib(100), .cpu_time = FractionalSeconds{cpu_seconds}};
    const Usage usage{.running_time = stage == Stage::ended ? 100s : 10s, .suspended_time = 0s, .nodes = {row}};
    return {JobId{7}, Uid{1000}, Timestamp{1001s}, usage, stage};
}

accounting::JobRecord ended_on_nodes() {
    return {.id = JobId{7},
            .partition = "compute",
            .nodes = "n[1-4]",
            .state = JobState::completed,
            .start = Timestamp{1000s},
            .end = Timestamp{1100s},
            .cpus = 8};
}

std::vector<NodeUsage> allocation(int count = 4) {
    std::vector<NodeUsage> nodes;
    for (int i = 1; i <= count; ++i) {
        nodes.push_back({.name = "n" + std::to_string(i), .cpus = 2, .allocated_memory = Bytes::from_mib(400)});
    }
    return nodes;
}

Usage joined(const std::vector<Measurement>& measurements, int count = 4) {
    Parts parts;
    for (const auto& measurement : measurements) {
        add_part(parts, measurement, ended_on_nodes());
    }
    return join_parts(allocation(count), parts, ended_on_nodes());
}

} // namespace

TEST_CASE("a lost node counts for as long as it was measured, and a silent one not at all") {
    const auto usage = joined({part_on("n1", 100), part_on("n2", 20, Stage::lost), part_on("n4", 100)});
    CHECK(usage.running_time == 100s);
    CHECK(efficiency(usage.nodes[1], usage.running_time).cpu.fraction() == 1.0);
    CHECK(usage.nodes[2] == allocation()[2]);
    CHECK(efficiency(usage).cpu.fraction() == 220.0 / 420);
    CHECK(decode_js1(encode_js1(usage)) == usage);

    const auto text = report_text({ended_on_nodes(), usage}, std::nullopt);
    for (const auto* expected :
         {"2 cores, CPU 50.00%, 100.00 MB of 400.00 MB", "after 00:00:10",
          "2 cores, CPU unknown, memory unknown of 400.00 MB", "25.00% of 1.17 GB", "part of 2"}) {
        CAPTURE(expected, text);
        CHECK(text.find(expected) != std::string::npos);
    }
}

TEST_CASE("parts that come in any order, and any number of times, make the same summary") {
    std::vector<Measurement> parts;
    for (int i = 1; i <= 4; ++i) {
        parts.push_back(part_on("n" + std::to_string(i), i * 1.23456));
    }
    const auto expected = encode_js1(joined(parts));
    for (int i = 0; i < 4; ++i) {
        parts.push_back(parts[static_cast<std::size_t>(i)]);
        parts.push_back(part_on("n" + std::to_string(i + 1), 0.5, Stage::lost));
    }
    std::mt19937 random(1); // NOLINT(cert-msc32-c,cert-msc51-cpp)
    for (int round = 0; round < 100; ++round) {
        std::ranges::shuffle(parts, random);
        auto run = ended_on_nodes();
        for (const auto& part : parts) {
            const auto plan = plan_joint_summary(joined({part}), run);
            REQUIRE((plan_part(part, run) == Action::hand_over) == (plan.action == Action::write));
            run.admin_comment = plan.action == Action::write ? plan.comment : run.admin_comment;
            REQUIRE(plan_part(part, run) == Action::done);
        }
        REQUIRE(run.admin_comment == expected);
    }
}

TEST_CASE("a joint summary never replaces somebody else's comment") {
    auto run = ended_on_nodes();
    run.admin_comment = "ticket 7";
    CHECK(plan_joint_summary(joined({part_on("n1", 1)}), run).action == Action::leave_alone);
    CHECK(plan_part(part_on("n1", 1), run) == Action::leave_alone);
}

TEST_CASE("a summary too long for slurmdbd adds up its last rows, and keeps the totals") {
    std::mt19937_64 random(2); // NOLINT(cert-msc32-c,cert-msc51-cpp)
    const auto summary_of = [&](int count) {
        std::vector<Measurement> parts;
        for (int i = 1; i <= count; ++i) {
            auto& row = parts.emplace_back(part_on("n" + std::to_string(i), 0)).usage.nodes.front();
            row.user_time = std::chrono::milliseconds{random() % 1'000'000'000};
            row.system_time = row.core_wait = std::chrono::milliseconds{random() % 10'000'000};
            row.cpu_time = *row.user_time + *row.system_time;
            row.peak_memory = Bytes{random() % 10'000'000 * 4096};
            row.peak_memory_bound = Bytes{random() % 10'000'000 * 4096};
        }
        const auto usage = joined(parts, count);
        auto run = ended_on_nodes();
        run.admin_comment = plan_joint_summary(usage, run).comment;
        CHECK(run.admin_comment.size() <= 65'535);
        CHECK(plan_part(parts.back(), run) == Action::done);
        auto stored = decode_js1(run.admin_comment).value();
        CHECK(total(stored, &NodeUsage::peak_memory) == total(usage, &NodeUsage::peak_memory));
        CHECK(std::abs(efficiency(stored).cpu.used - efficiency(usage).cpu.used) < 0.01);
        return stored;
    };
    CHECK(summary_of(1000).nodes.size() == 1000);
    CHECK(summary_of(2500).nodes.back().name.ends_with(" other nodes"));
}

TEST_CASE("without cgroups, the largest process never passes for a node's memory") {
    auto waited = part_on("n1", 5);
    waited.usage.source = UsageSource::slurm;
    const auto alone = with_breakdown(decode_js1(encode_js1(joined({waited}))).value());
    CHECK(alone.nodes.empty());
    CHECK(alone.breakdown[0].peak_memory == Bytes::from_mib(100));
    const auto mixed = joined({waited, part_on("n2", 5)});
    CHECK(mixed.source == UsageSource::cgroup);
    CHECK(total(mixed, &NodeUsage::peak_memory) == Bytes::from_mib(100));
    CHECK(total(mixed, &NodeUsage::cpu_time) == 10s);
}

TEST_CASE("the records of a job that lost a node are one run") {
    auto first = ended_on_nodes();
    first.state = JobState::resizing;
    first.end = Timestamp{1050s};
    first.running_time = 50s;
    auto last = ended_on_nodes();
    last.nodes = "n1";
    last.start = last.submit = Timestamp{1050s};
    CHECK_FALSE(takes_summary(whole_runs({first}).at(0)));
    const auto runs = whole_runs({last, first});
    REQUIRE(runs.size() == 1);
    CHECK(runs[0].nodes == "n[1-4]");
    CHECK(runs[0].nodes_given_back == std::map<std::string, Seconds>{{"n2", 50s}, {"n3", 50s}, {"n4", 50s}});
    CHECK(runs[0].end == last.end);
    CHECK(plan_part(part_on("n3", 1), runs[0]) == Action::hand_over);
}

TEST_CASE("a part's stage reads back") {
    CHECK(decode_measurement(encode_measurement(part_on("n1", 1, Stage::lost))).stage == Stage::lost);
}

TEST_CASE("a node whose end slurmctld heard of late was not given back") {
    auto early = part_on("n1", 40);
    early.usage.running_time = 70s;
    CHECK_FALSE(joined({early, part_on("n2", 200)}, 2).nodes[0].held_time);
}

TEST_CASE("a node that the job gave back counts for as long as it was held") {
    auto early = part_on("n2", 40);
    early.usage.running_time = 20s;
    auto run = ended_on_nodes();
    run.nodes_given_back = {{"n2", 21s}};
    const auto usage = join_parts(allocation(2), {{"n1", part_on("n1", 200)}, {"n2", early}}, run);
    CHECK(usage.running_time == 100s);
    CHECK(usage.nodes[1].held_time == 20s);
    CHECK(efficiency(usage).cpu.fraction() == 1.0);
    CHECK(decode_js1(encode_js1(usage)) == usage);
    CHECK_THAT(report_text({ended_on_nodes(), usage}, std::nullopt), !has_text("lack"));

    early.usage.running_time.reset();
    CHECK(join_parts(allocation(2), {{"n2", early}}, run).nodes[1].held_time == 21s);
}
