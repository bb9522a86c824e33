#include "burro/report/log_file.hpp"
#include "catch.hpp"

using namespace burro;
using namespace std::string_view_literals;

TEST_CASE("a log is told from data by its name and its content") {
    const auto kind = [](std::string_view name, std::string_view text) { return kind_of_output(name, text, text); };
    for (const char* name : {"slurm-1.out", "train.o12", "log.12", "RUN.LOG", "out", "12"}) {
        CHECK(kind(name, "[INFO] \x1b[1m50%\r{'loss': 1}\n") == OutputKind::log);
        CHECK(kind(name, "") == OutputKind::log);
        for (const auto data : {"{}\n"sv, "[\n {\"a\": 1}\n]"sv, "\x1f\x8b\x08\0"sv, "<?xml version"sv}) {
            CHECK(kind(name, data) == OutputKind::data);
        }
    }
    CHECK(kind("calls.VCF", "text") == OutputKind::data);
    CHECK(kind("result.txt", "text") == OutputKind::unknown);
}
