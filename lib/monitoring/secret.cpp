#include "burro/monitoring/secret.hpp"

#include "burro/base/error.hpp"
#include "burro/base/text.hpp"

#include <algorithm>

namespace burro {

std::string read_secret(const Path& file) {
    using std::filesystem::perms;
    const auto content = read_file(file, 4096);
    if (!content) {
        throw Error("the token file {} does not exist", file.string());
    }
    if ((std::filesystem::status(file).permissions() & perms::others_read) != perms::none) {
        throw Error("every user may read the token file {0}; change the token, and run `chmod o-r {0}`", file.string());
    }
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    const auto token =
        trim(std::string_view(*content).substr(content->starts_with(byte_order_mark) ? byte_order_mark.size() : 0));
    if (token.empty() || std::ranges::any_of(token, [](unsigned char each) { return each < ' '; })) {
        throw Error("the token file {} must hold one line of text", file.string());
    }
    return std::string(token);
}

} // namespace burro
