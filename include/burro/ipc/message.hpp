#pragma once

#include "burro/base/error.hpp"

#include <nlohmann/json.hpp>

// The one format of all that our programs ask each other:
//   {"v": 1, "op": NAME, "args": ARGUMENT}  is answered by  {"v": 1, "result": RESULT}  or  {"v": 1, "error": TEXT}
namespace burro {

using Json = nlohmann::json;
using Nothing = std::nullptr_t;

/// Adds the version.
std::string encode_message(Json message);
/// Throws Error on damage and on another version.
Json decode_message(std::string_view text);

std::string failure_reply(std::string_view why);
/// Throws Error with the daemon's reason for failing.
Json result_in(std::string_view reply);

/// Something that a daemon can be asked, with the types that both ends use.
template <typename ArgumentType, typename ResultType>
struct Operation {
    using Argument = ArgumentType;
    using Result = ResultType;

    std::string_view name;

    [[nodiscard]] std::string request(const Argument& argument = {}) const {
        return encode_message({{"op", name}, {"args", argument}});
    }
    [[nodiscard]] Result result(std::string_view reply) const { return result_in(reply).get<Result>(); }
};

} // namespace burro
