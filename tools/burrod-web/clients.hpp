#pragma once

#include "peer.hpp"

#include <chrono>
#include <list>
#include <mutex>

namespace burro::web {

/// A server's open connections. cpp-httplib puts no limit on how long a request takes or how large its head is, and
/// does not tell its sockets. A client has 10 s and 16 KiB. Past 32 connections, a user or host loses the oldest, so
/// nobody can crowd the others out.
class Clients {
public:
    explicit Clients(int listener) : m_port(local_port(listener)) {}

    /// Finds the connection that the server has just accepted among this process's descriptors.
    void admit_new();
    void drop_abusers();
    [[nodiscard]] Peer peer_at(const std::string& address, int port);

private:
    using Clock = std::chrono::steady_clock;

    struct Client {
        Fd socket; ///< A duplicate, so that its number cannot come to mean another's.
        std::uint64_t inode = 0;
        Peer peer;
        Clock::time_point deadline;
    };

    void drop(std::list<Client>::iterator client);

    std::uint16_t m_port;
    std::mutex m_mutex;
    std::list<Client> m_clients; ///< The oldest first.
};

} // namespace burro::web
