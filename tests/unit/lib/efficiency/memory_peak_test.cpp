#include "burro/efficiency/memory_peak.hpp"
#include "catch.hpp"

#include <random>

using namespace burro;

namespace {

/// A cgroup's counters, as the kernel would keep them.
struct Model {
    MemoryReading now;
    Bytes limit = Bytes::from_mib(100'000);
    Bytes true_peak;
    MemoryPeak seen;

    void settle() {
        const Bytes excess = std::min(now.used + now.cache - limit, now.cache);
        now.cache = now.cache - excess;
        now.reclaimed += excess;
        now.high_water = std::max(now.high_water, now.used + now.cache);
        true_peak = std::max(true_peak, now.used);
    }
    void hold(std::uint64_t mib) {
        now.faulted += Bytes::from_mib(mib) - now.used;
        now.used = Bytes::from_mib(mib);
        settle();
    }
    void cache(std::uint64_t mib) {
        now.cache = Bytes::from_mib(mib);
        settle();
    }
    void sample() { seen.add(now); }
};

} // namespace

TEST_CASE("a spike between two readings is the peak") {
    Model job;
    job.hold(100);
    job.cache(300);
    job.sample();
    job.hold(900);
    job.hold(100);
    job.sample();
    CHECK(job.seen.peak().mib() == 900);
    CHECK(job.seen.bound()->mib() == 900);
}

TEST_CASE("a file that comes and goes between two readings is not") {
    Model job;
    job.hold(100);
    job.sample();
    job.cache(5000);
    job.cache(0);
    job.sample();
    CHECK(job.seen.peak().mib() == 100);
}

TEST_CASE("a job that streams files through its whole limit has a low bound") {
    Model job{.limit = Bytes::from_mib(8000)};
    job.hold(100);
    for (int reading = 0; reading < 100; ++reading) {
        job.cache(job.now.cache.mib() + 200);
        job.sample();
    }
    CHECK(job.now.high_water == job.limit);
    CHECK(job.seen.peak().mib() == 100);
    CHECK(job.seen.bound()->mib() <= 300);
}

TEST_CASE("without the kernel's record there is no bound") {
    MemoryPeak peak;
    peak.add({.used = Bytes::from_mib(5)});
    CHECK(peak.peak().mib() == 5);
    CHECK_FALSE(peak.bound());
}

TEST_CASE("the bound is never below the true peak, however rare the readings") {
    std::minstd_rand random(3);
    for (int trial = 0; trial < 2000; ++trial) {
        Model job{.limit = Bytes::from_mib(1000)};
        for (int event = 0; event < 30; ++event) {
            const auto size = 1 + random() % 1000 / (1 + random() % 20);
            switch (random() % 4) {
            case 0:
                job.sample();
                break;
            case 1:
                job.cache(size);
                break;
            default:
                job.hold(size);
            }
        }
        job.sample();
        REQUIRE(job.seen.bound()->count >= job.true_peak.count);
        REQUIRE(job.seen.bound()->count <= job.now.high_water.count);
    }
}

TEST_CASE("memory that came and went beside a file written to /dev/shm is part of the peak") {
    const auto size = burro::Bytes::from_mib;
    burro::MemoryPeak memory;
    memory.add({.used = size(150), .high_water = size(200), .faulted = size(50), .shared = size(150)});
    CHECK(memory.peak().mib() == 200);
}
