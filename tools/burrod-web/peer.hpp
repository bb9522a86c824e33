#pragma once

#include "burro/base/ids.hpp"
#include "burro/host/file.hpp"

namespace burro::web {

/// The other end of a TCP connection.
struct Peer {
    std::optional<Uid> uid; ///< Known only if a process on this host holds that end.
    std::string address;

    [[nodiscard]] bool is_same_as(const Peer& other) const {
        return uid || other.uid ? uid == other.uid : address == other.address;
    }
};

Peer peer_of(const Fd& connection);

bool is_on_loopback(const Fd& listener);

} // namespace burro::web
