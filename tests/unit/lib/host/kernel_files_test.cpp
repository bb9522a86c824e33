#include "burro/host/kernel_files.hpp"
#include "catch.hpp"

using namespace burro;
using namespace std::chrono_literals;

TEST_CASE("figures are read from the kernel's several spellings") {

    CHECK(number_in("anon_thp 1\nanon 22\n", "anon") == 22U);
    CHECK(number_in("some avg10=0.00 total=7\nfull avg10=0.00 total=3\n", "total") == 7U);
    CHECK(number_in("Model: \t X\nDevice Minor: \t 3\n", "Minor") == 3U);
    CHECK_FALSE(number_in("max 100000\n"));
    CHECK_FALSE(number_in("anon 1", "shmem"));
}
