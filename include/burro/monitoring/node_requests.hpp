#pragma once

#include <string_view>

// What views ask of `burrod node`: a word, and for some a space and more.
namespace burro::node_request {

/// With jobs' ids: the Readings of those that the caller may see, and of their GPUs.
inline constexpr std::string_view readings = "readings";

// The rest are for `burrod web` alone, which is the owner of this folder.
inline constexpr const char* web_folder = "/run/burrod-web";
inline constexpr std::string_view all_readings = "all-readings";
inline constexpr std::string_view queue_view = "board";
inline constexpr std::string_view metrics_token = "metrics-token";
/// With a uid. The answer is empty for no.
inline constexpr std::string_view sees_all = "sees-all";

} // namespace burro::node_request
