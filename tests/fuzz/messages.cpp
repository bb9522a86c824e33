#include "burro/efficiency/measurement_line.hpp"
#include "burro/ipc/service.hpp"
#include "burro/ipc/socket.hpp"
#include "fuzz.hpp"

#include <unistd.h>

#include <thread>

using namespace burro;
using namespace std::chrono_literals;

namespace {

constexpr Operation<std::string, std::string> echo{"echo"};

Path start_server() {
    static const Service service{{echo, anyone, [](Uid, const std::string& text) { return text; }}};
    Path socket = fmt::format("socket.{}", ::getpid());
    std::thread([socket] {
        serve(socket, [](Uid caller, std::string_view request) { return answer(service, caller, request); });
    }).detach();
    std::this_thread::sleep_for(1s);
    return socket;
}

} // namespace

/// The input is a request, the text in one, and a line of `burrod node`'s reply or spool.
void burro::fuzz(const std::string& input) {
    static const Path socket = start_server();
    require(decode_message(exchange(socket, input, 60s)).size() == 2, "any bytes get a result or an error");
    require(echo.result(exchange(socket, echo.request(printable(input)), 60s)) == printable(input),
            "text arrives as it was sent");

    if (const auto measurement = accepted([&] { return decode_measurement(input); })) {
        const auto line = encode_measurement(*measurement);
        require(line.find('\n') == line.size() - 1, "a measurement is one line");
        const auto again = decode_measurement(line);
        require(again.job == measurement->job && again.owner == measurement->owner && again.began == measurement->began,
                "a measurement reads back");
    }
}
