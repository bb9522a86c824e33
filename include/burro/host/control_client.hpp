#pragma once

#include "burro/host/paths.hpp"
#include "burro/host/socket.hpp"

// The requests that `burrod control` takes: a word, and for some a space and a user's name.
namespace burro::control {

inline constexpr std::string_view enrol = "enrol";
/// Answers one of the three words below, from memory.
inline constexpr std::string_view who_am_i = "who-am-i";
inline constexpr std::string_view is_member = "member";
inline constexpr std::string_view is_external = "external";
inline constexpr std::string_view is_stranger = "stranger";

inline constexpr std::string_view add_member = "add";
inline constexpr std::string_view remove_member = "remove";
/// Answers a line of "NAME CLASS" for each user.
inline constexpr std::string_view list_users = "list";

/// Root only: bring every association in line with the policy now.
inline constexpr std::string_view settle = "settle";

inline std::string ask(std::string_view request, std::chrono::seconds timeout = std::chrono::seconds{120}) {
    return burro::ask(paths::control_socket, request, timeout);
}

} // namespace burro::control
