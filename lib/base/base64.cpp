#include "burro/base/base64.hpp"

#include "burro/base/error.hpp"

#include <array>
#include <cstdint>

namespace burro {
namespace {

constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

constexpr auto digit_values = [] {
    std::array<int, 256> values{};
    values.fill(-1);
    for (std::size_t i = 0; i < alphabet.size(); ++i) {
        values[static_cast<unsigned char>(alphabet[i])] = static_cast<int>(i);
    }
    return values;
}();

} // namespace

std::string to_base64(std::string_view bytes) {
    std::string text;
    for (; !bytes.empty(); bytes.remove_prefix(std::min<std::size_t>(3, bytes.size()))) {
        std::uint32_t group = 0;
        for (std::size_t i = 0; i < 3; ++i) {
            group = group << 8U | (i < bytes.size() ? static_cast<unsigned char>(bytes[i]) : 0U);
        }
        for (std::size_t i = 0; i < 4; ++i) {
            text += i <= bytes.size() ? alphabet[group >> (18 - 6 * i) & 63U] : '=';
        }
    }
    return text;
}

std::string from_base64(std::string_view text) {
    text = text.substr(0, text.find('='));
    std::string bytes(text.size() * 3 / 4, '\0');
    auto next = bytes.begin();
    std::uint32_t pending = 0;
    unsigned bits = 0;
    for (const char digit : text) {
        const int value = digit_values[static_cast<unsigned char>(digit)];
        if (value < 0) {
            throw Error("it is not base64");
        }
        pending = pending << 6U | static_cast<std::uint32_t>(value);
        bits += 6;
        if (bits >= 8) {
            bits -= 8;
            *next++ = static_cast<char>(pending >> bits);
        }
    }
    return bytes;
}

} // namespace burro
