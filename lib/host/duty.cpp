#include "burro/host/duty.hpp"

#include "burro/host/file.hpp"
#include "burro/host/log.hpp"
#include "burro/host/paths.hpp"
#include "burro/host/published.hpp"

#include <thread>

namespace burro {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

void repeat(std::string name, Clock::duration pause, std::function<void(const Pool&)> duty) {
    std::thread([name = std::move(name), pause, duty = std::move(duty)] {
        std::string last_failure;
        std::optional<Pool> pool;
        std::optional<std::string> pool_text;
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
            // A damaged snapshot leaves the last good one.
            guarded([&] {
                if (auto text = read_file(paths::pool_snapshot); !pool || text != pool_text) {
                    pool = applied_pool();
                    pool_text = std::move(text);
                }
            });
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
