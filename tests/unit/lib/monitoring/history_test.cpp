#include "burro/efficiency/efficiency.hpp"
#include "burro/monitoring/history.hpp"
#include "catch.hpp"
#include "pools.hpp"

#include <nlohmann/json.hpp>

using namespace burro;
using namespace std::chrono_literals;
using namespace burro::test;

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
