#include "packing.hpp"

#include "burro/base/base64.hpp"
#include "burro/base/error.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <cstdint>
#include <new>

namespace burro {
namespace {

constexpr int gzip_window = 16 + MAX_WBITS;
constexpr std::size_t unpacked_limit = std::size_t{16} << 20U;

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
