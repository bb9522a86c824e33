#include "burro/host/log.hpp"

#include "burro/base/text.hpp"

#include <cstdio>

namespace burro {

void log_line(std::string_view message) noexcept {
    try {
        std::fputs((printable(message) + '\n').c_str(), stderr);
    } catch (const std::bad_alloc&) {
        std::fputs("out of memory\n", stderr);
    }
}

} // namespace burro
