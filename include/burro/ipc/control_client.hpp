#pragma once

#include "burro/ipc/paths.hpp"
#include "burro/ipc/socket.hpp"

namespace burro {
struct Cluster;
}

// The requests that `burrod control` takes: a word, and for some a space and a name.
namespace burro::control {

inline constexpr std::string_view enrol = "enrol";
/// Answers, from memory, a line of "POOL CLASS" for each roster that has the caller.
inline constexpr std::string_view who_am_i = "who-am-i";
inline constexpr std::string_view is_member = "member";
inline constexpr std::string_view is_external = "external";

inline constexpr std::string_view add_member = "add";
inline constexpr std::string_view remove_member = "remove";
/// Answers a line of "NAME CLASS" for each user.
inline constexpr std::string_view list_users = "list";

/// With a pool's name, from its node's `burrod control`. The answer is empty unless a member may want GPUs back.
inline constexpr std::string_view has_claim = "has-claim";
/// With a node's name, from its `burrod node`. Answers its QueueView.
inline constexpr std::string_view queue_view = "board";
/// Root only: bring every association in line with the policy now.
inline constexpr std::string_view settle = "settle";

/// Through the local socket on a controller, and through `control.port` elsewhere. Throws Unreachable or Error.
std::string ask(std::string_view request, std::chrono::seconds timeout = std::chrono::seconds{120});

/// The same, but a backup controller asks the primary too: the nodes talk only to that one.
std::string ask_primary(std::string_view request, std::chrono::seconds timeout);
bool is_primary(const Cluster& cluster);

} // namespace burro::control
