#pragma once

#include "burro/base/ids.hpp"
#include "burro/host/file.hpp"

namespace burro::web {

/// The other end of a TCP connection.
struct Peer {
    std::optional<Uid> uid; ///< Known only if a process on this host holds that end.
    std::string address;
    std::uint16_t port = 0;

    [[nodiscard]] bool is_same_as(const Peer& other) const {
        return uid || other.uid ? uid == other.uid : address == other.address;
    }
};

Peer peer_of(int connection);

bool is_on_loopback(int listener);
std::uint16_t local_port(int socket);

} // namespace burro::web
