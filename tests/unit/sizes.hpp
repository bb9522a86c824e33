#pragma once

#include "burro/base/units.hpp"

constexpr burro::Bytes gib(std::uint64_t count) {
    return burro::Bytes::from_mib(1024 * count);
}
