// Usage: crowd COUNT   For benchmarks: waits at burrod control as that many nodes, and times a question to them all.

#include "burro/base/error.hpp"
#include "burro/host/command.hpp"
#include "burro/host/log.hpp"
#include "burro/host/node_relay.hpp"

#include <unistd.h>

#include <algorithm>
#include <thread>

using namespace burro;
using namespace std::chrono_literals;

namespace {

void attend(const std::string& node) {
    const auto reply = relay::reply_mark + std::string(300, 'x'); // as long as a measurement
    for (Strings request{node};;) {
        try_or_log(node, [&] {
            const auto questions = relay::call(relay::attend, request, relay::longest_attendance);
            request = questions.empty() ? Strings{node} : Strings{node, questions.front(), reply};
        });
    }
}

} // namespace

int main(int argc, char** argv) {
    return guarded_main("crowd", [&]() -> int {
        const auto count = parse_number<std::size_t>(argc == 2 ? argv[1] : "").value();
        NodeTexts requests;
        while (requests.size() < count) {
            const auto node = fmt::format("crowd{}", requests.size());
            requests[node] = "usage 1";
            std::thread(attend, node).detach();
            std::this_thread::sleep_for(5ms);
        }
        std::vector<double> times;
        auto fewest = count;
        for (int round = 0; round < 5; ++round) {
            std::this_thread::sleep_for(2s);
            const auto start = std::chrono::steady_clock::now();
            fewest = std::min(fewest, ask_nodes(requests).size());
            times.push_back(
                std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
        }
        std::ranges::sort(times);
        fmt::print("a question to {} nodes: median {:.0f} ms, at least {} replies\n", count, times[2], fewest);
        std::fflush(stdout);
        ::_exit(0); // The threads never end.
    });
}
