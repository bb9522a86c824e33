// Usage: crowd attend|ask FIRST COUNT
// For benchmarks: waits at burrod control as that many numbered nodes, or times a question to them all.

#include "burro/base/units.hpp"
#include "burro/host/command.hpp"
#include "burro/host/log.hpp"
#include "burro/ipc/control_requests.hpp"

#include <algorithm>
#include <thread>
#include <utility>

using namespace burro;
using namespace std::chrono_literals;

namespace {

void poll_requests(const std::string& node) {
    for (control::Replies replies;;) {
        try_or_log(node, [&] {
            for (const auto& question :
                 control::ask_primary(control::poll, {node, std::exchange(replies, {})}, 2 * control::longest_poll)) {
                replies[std::get<control::Ticket>(question)] = std::string(300, 'x'); // as long as a measurement
            }
        });
    }
}

void time_question(const ByNode<std::string>& requests) {
    while (control::ask_primary(control::forward, requests).size() < requests.size()) {
        std::this_thread::sleep_for(1s);
    }
    std::vector<FractionalSeconds> times;
    auto fewest = requests.size();
    while (times.size() < 5) {
        std::this_thread::sleep_for(2s);
        const auto start = std::chrono::steady_clock::now();
        fewest = std::min(fewest, control::ask_primary(control::forward, requests).size());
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
        ByNode<std::string> requests;
        while (requests.size() < parse_number<std::size_t>(words.at(2)).value()) {
            requests.emplace(fmt::format("crowd{}", first + requests.size()), node::measurements.request({JobId{1}}));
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
