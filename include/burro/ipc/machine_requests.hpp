#pragma once

#include "burro/ipc/message.hpp"
#include "burro/ipc/paths.hpp"
#include "burro/ipc/socket.hpp"
#include "burro/policy/interactive_use.hpp"

namespace burro {
struct CardRecord;
}

// What `burro-machine` can be asked. Its main.cpp says by whom.
namespace burro::machine {

/// A user's own, and all of them for an admin.
inline constexpr Operation<Nothing, std::vector<CardRecord>> list_cards{"list-cards"};
inline constexpr Operation<std::pair<JobId, Card>, Nothing> give_card{"give-card"};

/// Throws Unreachable or Error.
template <typename Op>
auto ask(Op operation, const typename Op::Argument& argument = {}) {
    return operation.result(exchange(paths::machine_socket(), operation.request(argument), Seconds{30}));
}

} // namespace burro::machine
