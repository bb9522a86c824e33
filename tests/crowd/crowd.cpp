// Usage: crowd attend|ask FIRST COUNT
// For benchmarks: waits at burrod control as that many numbered nodes, or times a question to them all.

#include "burro/base/units.hpp"
#include "burro/host/command.hpp"
#include "burro/host/log.hpp"
#include "burro/ipc/node_relay.hpp"

#include <algorithm>
#include <thread>

using namespace burro;
using namespace std::chrono_literals;

namespace {

void poll_requests(const std::string& node) {
    const auto reply = relay::reply_mark + std::string(300, 'x'); // as long as a measurement
    for (Strings request{node};;) {
        try_or_log(node, [&] {
            const auto questions = relay::call(relay::poll_requests, request, relay::longest_poll);
            request = questions.empty() ? Strings{node} : Strings{node, questions.front(), reply};
        });
    }
}

void time_question(const NodeTexts& requests) {
    while (ask_nodes(requests).size() < requests.size()) {
        std::this_thread::sleep_for(1s);
    }
    std::vector<FractionalSeconds> times;
    auto fewest = requests.size();
    while (times.size() < 5) {
        std::this_thread::sleep_for(2s);
        const auto start = std::chrono::steady_clock::now();
        fewest = std::min(fewest, ask_nodes(requests).size());
        times.emplace_back(std::chrono::steady_clock::now() - start);
    }
    std::ranges::sort(times);
    fmt::print("a question to {} nodes: median {:.0f} ms, at least {} replies\n", requests.size(), times[2] / 1ms,
               fewest);
}

} // namespace

int main(int argc, char** argv) {
    return guarded_main("crowd", [&] {
        const Strings words(argv + 1, argv + argc);
        const auto first = parse_number<std::size_t>(words.at(1)).value();
        NodeTexts requests;
        while (requests.size() < parse_number<std::size_t>(words.at(2)).value()) {
            requests.emplace(fmt::format("crowd{}", first + requests.size()), "usage 1");
        }
        if (words.front() == "ask") {
            time_question(requests);
            return 0;
        }
        std::vector<std::jthread> nodes;
        for (const auto& [node, request] : requests) {
            nodes.emplace_back(poll_requests, node);
            std::this_thread::sleep_for(5ms);
        }
        return 0;
    });
}
