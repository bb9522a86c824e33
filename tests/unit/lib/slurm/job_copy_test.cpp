#include "burro/slurm/job_copy.hpp"
#include "catch.hpp"

using namespace burro;

TEST_CASE("a function that slurmctld lacks costs one request, and not the process") {
    // This program has none of slurmctld's.
    CHECK_THROWS_WITH(slurm::copy_of(nullptr), has_text("lacks a function"));
}
