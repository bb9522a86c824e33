#include "burro/ipc/message.hpp"

namespace burro {
namespace {

constexpr int version = 1;

} // namespace

std::string encode_message(Json message) {
    message["v"] = version;
    return message.dump(-1, ' ', false, Json::error_handler_t::replace);
}

// A stranger may nest arrays a million deep, so nothing here or in Service may copy or print what this returns.
Json decode_message(std::string_view text) {
    Json message = Json::parse(text, nullptr, false);
    if (!message.is_object() || !message.contains("v") || message["v"] != version) {
        throw Error("the message is not in format {}; run the same release of slurm-burro on every host", version);
    }
    return message;
}

std::string failure_reply(std::string_view why) {
    return encode_message({{"error", why}});
}

Json result_in(std::string_view reply) {
    Json message = decode_message(reply);
    if (message.contains("error")) {
        throw Error("{}", message["error"].get<std::string>());
    }
    return std::move(message["result"]);
}

} // namespace burro
