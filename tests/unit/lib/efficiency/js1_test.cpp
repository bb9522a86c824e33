#include "burro/efficiency/js1.hpp"

#include "burro/base/error.hpp"
#include "burro/efficiency/efficiency.hpp"
#include "catch.hpp"
#include "lib/efficiency/packing.hpp"

#include <random>

using namespace burro;

namespace {

Usage decoded(const std::string& json) {
    return decode_js1("JS1:" + pack(json)).value();
}

} // namespace

TEST_CASE("a summary written by jobstats gives its efficiencies") {
    const auto usage = decode_js1(
        "JS1:H4sIAAAAAAACA1XOwQ6DIAwG4HfpmSyAFVpfxphJFhIVM/EwCe8+5twSLr30698/wRJGt0GXYFGfGUMcpn52c3i+oKOWmBtsWQvYNzf+"
        "F1qhRWoMkrhOop8ddIqkvEkB93UvoSjgse59nZlAFmeVZTKsCPMXVfGnQc3Ixmo2PxL95I8h+rBchMqznHPdwUh5+lJA5Tfi5/qU4QAAAA==");
    CHECK(usage->source == UsageSource::jobstats);
    const auto shares = efficiency(*usage);
    CHECK(shares.cpu.fraction() == 0.75);
    CHECK(shares.memory.fraction() == 0.25);
    CHECK(shares.gpu.fraction() == 0.8);
    CHECK(shares.gpu_memory.fraction() == 0.25);
    CHECK(!shares.user_cpu.fraction());
}

TEST_CASE("nodes count by their size") {
    const auto usage =
        decoded(R"({"nodes":{"a":{"cpus":1,"total_time":100},"b":{"cpus":31,"total_time":0}},"total_time":100})");
    CHECK(efficiency(usage).cpu.fraction() == 1.0 / 32);
}

TEST_CASE("gaps in a summary are unknown, not zero") {
    const auto usage = decoded(R"({"nodes":{"a":{"cpus":4,"total_memory":-1,"used_memory":5,"extra":[{"cpus":9}],)"
                               R"("gpu_total_memory":{"0":8},"gpu_utilization":{"0":NaN}}},"total_time":100})");
    REQUIRE(usage.nodes.size() == 1);
    CHECK(usage.nodes[0].cpus == 4U);
    CHECK(usage.nodes[0].gpus.size() == 1);
    const auto shares = efficiency(usage);
    CHECK(!shares.cpu.fraction());
    CHECK(!shares.memory.fraction());
    CHECK(!shares.gpu.fraction());
    CHECK(!shares.gpu_memory.fraction());
}

TEST_CASE("other comments are no summary, and damaged ones are errors") {
    for (const char* comment : {"", "JS1:Short", "JS1:None", "JSON is what this comment holds"}) {
        CHECK(!decode_js1(comment));
    }
    const auto whole = encode_js1({.running_time = Seconds{5}});
    for (std::size_t length = 4; length + 4 < whole.size(); ++length) {
        CHECK_THROWS_AS(decode_js1(whole.substr(0, length)), Error);
    }
    CHECK_THROWS_WITH(decoded(std::string(17U << 20U, ' ')), has_text("16 MiB"));
    CHECK_THROWS_AS(decoded(std::string(100000, '[')), Error);
}

TEST_CASE("a summary reads back as it was written") {
    std::mt19937 random(1);
    const auto maybe = [&](auto value) { return random() % 4 == 0 ? std::nullopt : std::optional(value); };
    const auto time = [&] { return maybe(FractionalSeconds{static_cast<double>(random()) / 8}); };
    const auto size = [&] { return maybe(Bytes{random() * 1000}); };
    for (unsigned round = 0; round < 100; ++round) {
        Usage usage{.running_time = time(), .suspended_time = time()};
        for (unsigned node = 0; node < round % 20; ++node) {
            usage.nodes.push_back({fmt::format("n{}", 20 - node), maybe(node), size(), size(), size(), time(), time(),
                                   time(), time(), maybe(round)});
            for (unsigned gpu = 0; gpu < node % 3; ++gpu) {
                usage.nodes.back().gpus.push_back({std::to_string(gpu), maybe(0.25), size(), Bytes{80}});
            }
        }
        CHECK(decode_js1(encode_js1(usage)) == usage);
    }
}
