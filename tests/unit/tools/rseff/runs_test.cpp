#include "catch.hpp"
#include "tools/rseff/runs.hpp"

using namespace burro;
using namespace burro::rseff;

TEST_CASE("a requeued job's earlier runs are lost work, and another job that had its id is not shown") {
    const auto run = [](std::uint32_t id, int submit, std::size_t fingerprint) {
        return ReportedRun{.id = JobId{id},
                           .submit = Timestamp{Seconds{submit}},
                           .fingerprint = fingerprint,
                           .is_shown = true,
                           .is_lost = true};
    };
    ReportedRuns runs;
    for (const auto& [id, submit, fingerprint] : {std::tuple{5U, 30, 1U}, {5U, 20, 1U}, {5U, 10, 2U}, {6U, 10, 1U}}) {
        runs.push_back(run(id, submit, fingerprint));
    }
    number_attempts(runs, {}, {});
    REQUIRE(runs.size() == 3);
    CHECK((runs[0].is_lost && !runs[0].is_last && runs[0].submit == Timestamp{Seconds{20}}));
    CHECK((!runs[1].is_lost && runs[1].is_last));
    CHECK((!runs[2].is_lost && runs[2].id == JobId{6}));
}
