#include "burro/base/error.hpp"
#include "catch.hpp"
#include "tools/sinter/arguments.hpp"

using namespace burro;

TEST_CASE("sinter passes salloc's options on, and lets no word run outside the job") {
    const auto arguments = parse_sinter_arguments({"-n4", "--x11", "-p", "batch", "--time=10", "--", "ls", "-l"});
    CHECK(arguments.salloc_options == Strings{"-n4", "--x11", "-p", "batch", "--time=10"});
    CHECK(arguments.partition == "batch");
    CHECK(arguments.time == "10");
    CHECK(arguments.command == Strings{"ls", "-l"});
    for (const Strings& words : {Strings{"ls"}, Strings{"--x11", "ls"}, Strings{"-n"}, Strings{"--join", "5", "-n4"}}) {
        CHECK_THROWS_AS(parse_sinter_arguments(words), UsageError);
    }
}
