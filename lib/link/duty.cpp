#include "burro/link/duty.hpp"

#include "burro/host/file.hpp"
#include "burro/host/log.hpp"
#include "burro/link/paths.hpp"
#include "burro/link/published.hpp"

#include <thread>

namespace burro {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

void repeat(std::string name, Clock::duration pause, std::function<void(const Cluster&)> duty) {
    std::thread([name = std::move(name), pause, duty = std::move(duty)] {
        std::string last_failure;
        std::optional<Cluster> cluster;
        std::optional<std::string> cluster_text;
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
                if (auto text = read_file(paths::cluster_snapshot); !cluster || text != cluster_text) {
                    cluster = applied_cluster();
                    cluster_text = std::move(text);
                }
            });
            if (cluster) {
                guarded([&] { duty(*cluster); });
            }
            if (failure != last_failure) {
                log("{}: {}", name, failure.empty() ? "works again" : failure);
                last_failure = failure;
            }
            std::this_thread::sleep_for(pause + std::min<Clock::duration>(4 * (Clock::now() - start), 4s));
        }
    }).detach();
}

void repeat(std::string name, Clock::duration pause, std::function<void(const Pool&)> duty) {
    repeat(std::move(name), pause,
           [duty = std::move(duty)](const Cluster& cluster) { duty(cluster.rules_of_this_host()); });
}

} // namespace burro
