#include "burro/ipc/node_relay.hpp"
#include "burro/ipc/socket.hpp"
#include "burro/measure/node_client.hpp"
#include "fuzz.hpp"

#include <unistd.h>

#include <thread>

using namespace burro;
using namespace std::chrono_literals;

namespace {

/// Echoes a request, as a failure if it starts with '!'.
Path start_server() {
    Path socket = fmt::format("socket.{}", ::getpid());
    std::thread([socket] {
        serve(socket, [](Uid /*caller*/, const std::string& request) {
            return request.starts_with('!') ? throw Error("{}", printable(request)) : request;
        });
    }).detach();
    std::this_thread::sleep_for(1s);
    return socket;
}

} // namespace

/// The input is a request, a list of texts between hosts, and a line of `burrod node`'s reply or spool.
void burro::fuzz(const std::string& input) {
    static const Path socket = start_server();
    const auto reply = accepted([&] { return ask(socket, input, 60s); });
    require(input.starts_with('!') ? !reply : reply == input, "a message and its outcome arrive as they were sent");

    require(relay::unpack_texts(relay::pack_texts({input, "", input})) == Strings{input, "", input},
            "any text can be relayed");
    if (const auto texts = accepted([&] { return relay::unpack_texts(input); })) {
        require(relay::unpack_texts(relay::pack_texts(*texts)) == texts, "a list of texts reads back");
    }

    if (const auto measurement = accepted([&] { return decode_measurement(input); })) {
        const auto line = encode_measurement(*measurement);
        require(line.find('\n') == line.size() - 1, "a measurement is one line");
        const auto again = decode_measurement(line);
        require(again.job == measurement->job && again.owner == measurement->owner && again.began == measurement->began,
                "a measurement reads back");
    }
}
