#pragma once

#include "burro/base/error.hpp"
#include "burro/base/text.hpp"

#include <cstdint>
#include <cstdio>
#include <cstdlib>

namespace burro {

/// What a target does with one input.
void fuzz(const std::string& input);

inline void require(bool holds, std::string_view invariant) {
    if (!holds) {
        fmt::print(stderr, "broken invariant: {}\n", invariant);
        std::abort();
    }
}

/// Nothing if the input is refused, which only Error may do.
template <typename Parse>
auto accepted(const Parse& parse) -> std::optional<decltype(parse())> {
    try {
        return parse();
    } catch (const Error&) {
        return std::nullopt;
    }
}

} // namespace burro

// NOLINTNEXTLINE(misc-definitions-in-headers): a target is a single source
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    burro::fuzz({data, data + size});
    return 0;
}
