#pragma once

#include <cstdint>
#include <type_traits>

namespace burro {

enum class Uid : std::uint32_t { root = 0 };
enum class Gid : std::uint32_t {};
/// Slurm's raw job id; every array task has its own.
enum class JobId : std::uint32_t {};

/// The number behind an id.
template <typename Id>
constexpr std::underlying_type_t<Id> raw(Id id) {
    return static_cast<std::underlying_type_t<Id>>(id);
}

} // namespace burro
