#pragma once

#include <string>
#include <string_view>

namespace burro {

/// base64(gzip(text)), on one line.
std::string pack(std::string_view text);

/// The reverse. Throws Error if `packed` is damaged or holds more than 16 MiB.
std::string unpack(std::string_view packed);

} // namespace burro
