#include "burro/ipc/service.hpp"

#include <algorithm>

namespace burro {

std::string answer(const Service& service, Uid caller, std::string_view request) {
    try {
        Json message = decode_message(request);
        const auto route = std::ranges::find(service, message["op"].get<std::string>(), &Route::name);
        if (route == service.end()) {
            throw Error("this daemon has no such operation; run the same release of slurm-burro on every host");
        }
        if (!route->access.allows(caller)) {
            throw Error("only {} may ask for '{}'", route->access.who, route->name);
        }
        Json reply;
        reply["result"] = route->handler(caller, message["args"]);
        return encode_message(std::move(reply));
    } catch (const std::exception& error) {
        return failure_reply(error.what());
    }
}

} // namespace burro
