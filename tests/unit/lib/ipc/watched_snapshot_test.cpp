#include "burro/ipc/watched_snapshot.hpp"
#include "catch.hpp"

#include <stdexcept>
#include <thread>

namespace {

int loads = 0;

std::optional<int> fails_once() {
    if (++loads == 1) {
        throw std::runtime_error("too many open files");
    }
    return loads;
}

} // namespace

TEST_CASE("a snapshot that could not be read is tried again, and a good one is read once") {
    burro::WatchedSnapshot<int> snapshot(BURRO_SOURCE_DIR "/VERSION", fails_once);
    CHECK(snapshot.current() == nullptr);
    CHECK(snapshot.failure() == "too many open files");
    for (int tries = 0; tries < 100 && !snapshot.is_retry_due(); ++tries) {
        std::this_thread::sleep_for(std::chrono::milliseconds{50});
    }
    REQUIRE(snapshot.current() != nullptr);
    CHECK(*snapshot.current() == 2);
    CHECK(snapshot.failure().empty());
}
