#include "clients.hpp"

#include "burro/base/text.hpp"

#include <fcntl.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <algorithm>

namespace burro::web {
namespace {

constexpr std::chrono::seconds patience{10};
constexpr std::size_t longest_request = 16384;
constexpr long most_a_peer = 32;
/// Two servers' clients, with two descriptors each, stay below the 1,024 that select() takes.
constexpr std::size_t most_in_all = 200;

std::uint64_t inode_of(int descriptor) {
    struct stat status{};
    return ::fstat(descriptor, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

std::uint64_t bytes_received(const Fd& socket) {
    tcp_info info{};
    socklen_t size = sizeof info;
    ::getsockopt(socket.get(), IPPROTO_TCP, TCP_INFO, &info, &size);
    return info.tcpi_bytes_received;
}

/// The library shuts a connection down before it closes it.
bool is_shut_down(const Fd& socket) {
    pollfd entry{socket.get(), 0, 0};
    return ::poll(&entry, 1, 0) > 0;
}

} // namespace

void Clients::drop(std::list<Client>::iterator client) {
    if (!is_shut_down(client->socket)) {
        // Closed without a reset, a connection whose window is full would linger in the kernel for a minute.
        const linger reset{.l_onoff = 1, .l_linger = 0};
        ::setsockopt(client->socket.get(), SOL_SOCKET, SO_LINGER, &reset, sizeof reset);
        ::shutdown(client->socket.get(), SHUT_RDWR);
    }
    m_clients.erase(client);
}

void Clients::drop_abusers() {
    const std::scoped_lock lock(m_mutex);
    for (auto next = m_clients.begin(); next != m_clients.end();) {
        if (const auto client = next++; Clock::now() > client->deadline || is_shut_down(client->socket) ||
                                        bytes_received(client->socket) > longest_request) {
            drop(client);
        }
    }
}

void Clients::admit_new() {
    drop_abusers();
    const std::scoped_lock lock(m_mutex);
    for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
        Fd socket(::fcntl(parse_number<int>(entry.path().filename().native()).value_or(-1), F_DUPFD_CLOEXEC, 0));
        const auto inode = inode_of(socket.get());
        if (inode == 0 || std::ranges::count(m_clients, inode, &Client::inode) > 0 ||
            local_port(socket.get()) != m_port || is_shut_down(socket)) {
            continue;
        }
        const Peer peer = peer_of(socket.get());
        if (peer.port == 0) {
            continue; // the listener
        }
        m_clients.push_back({std::move(socket), inode, peer, Clock::now() + patience});
        const auto is_peers = [&](const Client& each) { return each.peer.is_same_as(peer); };
        if (std::ranges::count_if(m_clients, is_peers) > most_a_peer) {
            drop(std::ranges::find_if(m_clients, is_peers));
        } else if (m_clients.size() > most_in_all) {
            drop(m_clients.begin());
        }
    }
}

Peer Clients::peer_at(const std::string& address, int port) {
    const std::scoped_lock lock(m_mutex);
    const auto client = std::ranges::find_if(m_clients, [&](const Client& each) {
        return each.peer.port == port && (address == each.peer.address || address == "::ffff:" + each.peer.address);
    });
    return client == m_clients.end() ? Peer{} : client->peer;
}

} // namespace burro::web
