#include "burro/host/duty.hpp"

#include "burro/host/log.hpp"
#include "burro/host/published.hpp"

#include <thread>

namespace burro {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

void repeat(std::string name, Clock::duration pause, std::function<void(const Pool&)> duty) {
    std::thread([name = std::move(name), pause, duty = std::move(duty)] {
        std::string last_failure;
        std::optional<Pool> pool;
        for (;;) {
            const auto start = Clock::now();
            std::string failure;
            const auto guarded = [&](const std::function<void()>& step) {
                try {
                    step();
                } catch (const std::exception& error) {
                    failure = error.what();
                }
            };
            guarded([&] { pool = applied_pool(); }); // a damaged snapshot leaves the last good one
            if (pool) {
                guarded([&] { duty(*pool); });
            }
            if (failure != last_failure) {
                log("{}: {}", name, failure.empty() ? "works again" : failure);
                last_failure = failure;
            }
            std::this_thread::sleep_for(pause + std::min<Clock::duration>(4 * (Clock::now() - start), 4s));
        }
    }).detach();
}

} // namespace burro
