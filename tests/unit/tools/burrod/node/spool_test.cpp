#include "catch.hpp"
#include "scratch_root.hpp"
#include "tools/burrod/node/spool.hpp"

using namespace burro;
using namespace burro::test;
using namespace std::chrono_literals;

TEST_CASE("a measurement outlasts a restart, and its run's file goes only once it is on disk") {
    const ScratchRoot root;
    const Path run_file = paths::root() / "run-file";
    write_atomically(run_file, "");
    const Measurement measurement{
        JobId{5}, Uid{7}, Timestamp{100s}, {.running_time = 9s, .nodes = {{.name = "n1", .cpu_time = 3s}}}};
    Spool spool(paths::spool_dir());
    spool.add(measurement, run_file);
    CHECK(spool.find(JobId{5}).size() == 1);

    SECTION("saved at once") {
        spool.wait_and_save();
    }
    SECTION("saved when the disk takes it again") {
        std::filesystem::remove(paths::spool_dir() / "spool");
        CHECK_THROWS_WITH(spool.wait_and_save(), has_text("only in memory"));
        CHECK(std::filesystem::exists(run_file));
        std::filesystem::create_directory(paths::spool_dir() / "spool");
        spool.wait_and_save();
    }
    CHECK(!std::filesystem::exists(run_file));
    Spool restarted(paths::spool_dir());
    REQUIRE(restarted.waiting().size() == 1);
    CHECK(restarted.waiting().front().usage.nodes.front().cpu_time == 3s);
    restarted.set_aside(measurement);
    CHECK(restarted.waiting().empty());
    CHECK(restarted.find(JobId{5}).size() == 1);
}
