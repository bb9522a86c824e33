#include "catch.hpp"
#include "tools/rseff/file_names.hpp"

using namespace burro;
using namespace burro::rseff;

TEST_CASE("an output file's name gives its job") {
    const auto job_of = [](const std::string& pattern, const char* name) {
        const auto guess = file_name_reader(pattern)(name);
        return guess ? guess->job.text() : "none";
    };
    CHECK(job_of("", "slurm-123.out") == "123");
    CHECK(job_of("", "slurm-120_3.out") == "120_3");
    CHECK(job_of("", "notes.txt") == "none");
    CHECK(job_of("%x.%j.log", "run.7.456.log") == "456");
    CHECK_THROWS_AS(file_name_reader("%x.log"), UsageError);
}
