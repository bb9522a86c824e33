#include "burro/efficiency/measurement_line.hpp"
#include "burro/ipc/control_requests.hpp"
#include "catch.hpp"
#include "tools/burrod/older_requests.hpp"

using namespace burro;
using namespace std::chrono_literals;

TEST_CASE("a slurmstepd of release 0.1 gets its answers in its own format") {
    const Measurement part{JobId{12}, Uid{7}, Timestamp{100s}, {.running_time = 9s, .nodes = {{.name = "n2"}}}};
    const std::string line = encode_measurement(part);

    const auto node_daemon = handler_for(
        {{node::measurements, anyone, [&](Uid caller, const std::vector<JobId>& jobs) {
              return std::vector(caller == Uid{7} && jobs == std::vector{JobId{12}, JobId{13}} ? 1U : 0U, part);
          }}});
    CHECK(node_daemon(Uid{7}, "usage 12 13") == '+' + line);

    const auto control_daemon = handler_for(
        {{control::measurements, anyone, [&](Uid, const auto& jobs) {
              return std::vector(jobs.size() == 2 && jobs.at("n2") == std::vector{JobId{12}} ? 1U : 0U, part);
          }}});
    CHECK(control_daemon(Uid::root, "figures\n2:n23: 122:n33: 12") == fmt::format("+2:n2{}:{}", line.size(), line));
    CHECK_THROWS(control_daemon(Uid::root, "figures\nnonsense"));
}
