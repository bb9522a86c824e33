#include "burro/base/job_name.hpp"
#include "catch.hpp"

using namespace burro;
using namespace std::chrono_literals;

TEST_CASE("job names are read as people type them") {
    CHECK(typed_job_name(" 0123.batch\r").text() == "123");
    CHECK(typed_job_name("120_03").text() == "120_3");
    CHECK(typed_job_name("120_*").text() == "120");
    CHECK(typed_job_name("120_[5-9%2]").text() == "120");
    CHECK(typed_job_name("120+1").text() == "120+1");
    for (const char* bad : {"", "0", "x", "1_", "1_2_3", "-1", "4294967294", "99999999999", "1 2"}) {
        CHECK_THROWS_AS(typed_job_name(bad), UsageError);
    }
}
