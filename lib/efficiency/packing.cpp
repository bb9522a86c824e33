#include "packing.hpp"

#include "burro/base/error.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <cstdint>
#include <new>

namespace burro {
namespace {

constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr int gzip_window = 16 + MAX_WBITS;
constexpr std::size_t unpacked_limit = std::size_t{16} << 20U;

constexpr auto digit_values = [] {
    std::array<int, 256> values{};
    values.fill(-1);
    for (std::size_t i = 0; i < alphabet.size(); ++i) {
        values[static_cast<unsigned char>(alphabet[i])] = static_cast<int>(i);
    }
    return values;
}();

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

void read_from(z_stream& stream, std::string_view input) {
    stream.next_in = reinterpret_cast<const Bytef*>(input.data());
    stream.avail_in = static_cast<uInt>(input.size());
}

void write_to(z_stream& stream, std::string& output) {
    stream.next_out = reinterpret_cast<Bytef*>(output.data()) + stream.total_out;
    stream.avail_out = static_cast<uInt>(output.size() - stream.total_out);
}

} // namespace

std::string pack(std::string_view text) {
    z_stream stream{};
    if (deflateInit2(&stream, Z_BEST_COMPRESSION, Z_DEFLATED, gzip_window, 8, Z_DEFAULT_STRATEGY) != Z_OK) {
        throw std::bad_alloc();
    }
    std::string zipped(deflateBound(&stream, text.size()), '\0');
    read_from(stream, text);
    write_to(stream, zipped);
    deflate(&stream, Z_FINISH);
    zipped.resize(stream.total_out);
    deflateEnd(&stream);
    return to_base64(zipped);
}

std::string unpack(std::string_view packed) {
    const std::string zipped = from_base64(packed);
    z_stream stream{};
    if (inflateInit2(&stream, gzip_window) != Z_OK) {
        throw std::bad_alloc();
    }
    read_from(stream, zipped);
    std::string text;
    int status = Z_OK;
    do {
        text.resize(std::min(std::max<std::size_t>(1000, 4 * text.size()), unpacked_limit));
        write_to(stream, text);
        status = inflate(&stream, Z_FINISH);
    } while (status == Z_BUF_ERROR && stream.avail_out == 0 && text.size() < unpacked_limit);
    text.resize(stream.total_out);
    inflateEnd(&stream);
    if (status != Z_STREAM_END) {
        throw Error("{}", text.size() == unpacked_limit ? "it holds more than 16 MiB" : "it is cut short or corrupt");
    }
    return text;
}

} // namespace burro
