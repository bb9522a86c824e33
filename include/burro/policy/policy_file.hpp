#pragma once

#include "burro/policy/policy.hpp"

namespace burro {

inline constexpr std::size_t policy_size_limit = std::size_t{1} << 20U;
inline constexpr std::size_t most_pools = 256;
inline constexpr std::size_t most_partitions = 256;

/// Reads the text of burro.yaml. Throws Error as "FILE:LINE: CAUSE".
Policy parse_policy(const std::string& text, const std::string& file_name);

/// The value of the key `profile`. Throws Error.
Profile parse_profile(std::string_view text);

} // namespace burro
