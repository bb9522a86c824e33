#include "burro/base/units.hpp"

#include "catch.hpp"

#include <random>

using namespace burro;
using namespace std::chrono_literals;

TEST_CASE("durations read as admins type them") {
    for (const char* text : {"2d", "48h", "2-00:00:00", "2-0", " 2 Days ", "1d 24h", "1d24h", "2880min", "48:00:00"}) {
        CAPTURE(text);
        CHECK(parse_duration(text) == 48h);
    }
    CHECK(parse_duration("1.5h") == 90min);
    CHECK(parse_duration("30 secs") == 30s);
    CHECK(parse_duration("0") == 0s);
}

TEST_CASE("a duration that could mean two things, or nothing, is refused") {
    for (const char* text : {"", "30", "8:00", "-1d", "2x", "d", "1..5h", "5ms", "1-2:3:4:5", "1e3s", "1h 30"}) {
        CAPTURE(text);
        CHECK_THROWS_WITH(parse_duration(text), has_text("is not a duration"));
    }
    CHECK_THROWS_WITH(parse_duration("99999999999999999999d"), has_text("10 years"));
}

TEST_CASE("sizes and percentages read as admins type them") {
    for (const char* text : {"2T", "2 TB", "2tib", "2048G", "2097152 MiB"}) {
        CAPTURE(text);
        CHECK(parse_size(text).count == 2ULL << 40U);
    }
    CHECK(parse_size("1.5G").mib() == 1536);
    CHECK(parse_percentage("12.5 %") == 0.125);
    for (const char* text : {"", "60", "G", "-1G", "1GG", "1G 2M", "1bb", "99999999P"}) {
        CAPTURE(text);
        CHECK_THROWS(parse_size(text));
    }
    CHECK_THROWS(parse_percentage("101%"));
    CHECK_THROWS(parse_percentage("0.5"));
}

TEST_CASE("what we print reads back as the same value") {
    std::mt19937 random(1);
    for (int i = 0; i < 2000; ++i) {
        const Seconds duration{random() % 40'000'000};
        REQUIRE(parse_duration(slurm_time(duration)) == duration);
        REQUIRE(parse_duration(human_duration(duration)) == duration);
        const auto size = Bytes::from_mib(random() % 100'000 * (i % 2 == 0 ? 1 : 1024));
        REQUIRE(parse_size(slurm_size(size)) == size);
    }
}
