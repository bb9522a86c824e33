#include "server.hpp"

#include "burro/base/error.hpp"
#include "burro/host/log.hpp"

#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <list>
#include <vector>

namespace burro::web {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto patience = 10s;
constexpr std::size_t longest_request = 16384;
constexpr long most_a_peer = 32;
constexpr std::size_t most_in_all = 256;

class Connection {
public:
    explicit Connection(Fd socket) : m_socket(std::move(socket)), m_peer(peer_of(m_socket)) {}

    [[nodiscard]] const Peer& peer() const { return m_peer; }
    [[nodiscard]] bool is_overdue() const { return Clock::now() > m_deadline; }
    [[nodiscard]] pollfd interest() const {
        return {m_socket.get(), static_cast<short>(m_reply ? POLLOUT : POLLIN), 0};
    }

    /// Does what can be done without waiting. False when it is over.
    bool advance(const Handler& handler) {
        if (!m_reply && !receive(handler)) {
            return false;
        }
        return !m_reply || send();
    }

private:
    bool receive(const Handler& handler) {
        std::array<char, longest_request> buffer;
        const auto count = ::recv(m_socket.get(), buffer.data(), buffer.size() - m_request.size(), 0);
        if (count <= 0) {
            return count < 0 && errno == EAGAIN;
        }
        m_request.append(buffer.data(), static_cast<std::size_t>(count));
        // The library refuses a head that is cut short.
        if (m_request.find("\r\n\r\n") != std::string::npos || m_request.size() == longest_request) {
            m_reply = answer(m_request, m_peer, handler);
        }
        return true;
    }

    bool send() {
        std::string_view head = m_reply->head;
        std::string_view body = m_reply->body ? *m_reply->body : std::string_view{};
        const std::size_t size = head.size() + body.size();
        body.remove_prefix(m_sent - std::min(m_sent, head.size()));
        head.remove_prefix(std::min(m_sent, head.size()));
        std::array<iovec, 2> parts{
            {{const_cast<char*>(head.data()), head.size()}, {const_cast<char*>(body.data()), body.size()}}};
        const msghdr message{.msg_iov = parts.data(), .msg_iovlen = parts.size()};
        const auto count = ::sendmsg(m_socket.get(), &message, MSG_NOSIGNAL);
        m_sent += static_cast<std::size_t>(std::max<ssize_t>(count, 0));
        return count < 0 ? errno == EAGAIN : m_sent < size;
    }

    Fd m_socket;
    Peer m_peer;
    Clock::time_point m_deadline = Clock::now() + patience;
    std::string m_request;
    std::optional<Transmission> m_reply;
    std::size_t m_sent = 0;
};

void admit(const Fd& listener, std::list<Connection>& connections) {
    Fd socket(::accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
    if (!socket) {
        return;
    }
    const Peer& peer = connections.emplace_back(std::move(socket)).peer();
    const auto is_peers = [&](const Connection& each) { return each.peer().is_same_as(peer); };
    if (std::ranges::count_if(connections, is_peers) > most_a_peer) {
        connections.erase(std::ranges::find_if(connections, is_peers));
    } else if (connections.size() > most_in_all) {
        connections.pop_front();
    }
}

} // namespace

Fd listen_on(const std::string& address) {
    const auto colon = address.rfind(':');
    std::string host = address.substr(0, colon);
    std::erase_if(host, [](char each) { return each == '[' || each == ']'; });
    const addrinfo hints{.ai_flags = AI_PASSIVE, .ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    if (const int status = ::getaddrinfo(host.empty() ? nullptr : host.c_str(), &address[colon + 1], &hints, &found)) {
        throw Error("cannot listen on {}: {}", address, ::gai_strerror(status));
    }
    const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owned(found, ::freeaddrinfo);
    Fd listener(::socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    const int yes = 1;
    if (!listener || ::setsockopt(listener.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) != 0 ||
        ::bind(listener.get(), found->ai_addr, found->ai_addrlen) != 0 || ::listen(listener.get(), SOMAXCONN) != 0) {
        throw_errno("cannot listen on {}", address);
    }
    return listener;
}

void serve_http(const Fd& listener, const Handler& handler) {
    std::list<Connection> connections;
    for (std::vector<pollfd> waits;; waits.clear()) {
        std::ranges::transform(connections, std::back_inserter(waits), &Connection::interest);
        waits.push_back({listener.get(), POLLIN, 0});
        ::poll(waits.data(), waits.size(), connections.empty() ? -1 : 1000);
        auto wait = waits.begin();
        for (auto connection = connections.begin(); connection != connections.end(); ++wait) {
            bool goes_on = false;
            try_or_log("http", [&] {
                goes_on = !connection->is_overdue() && (wait->revents == 0 || connection->advance(handler));
            });
            connection = goes_on ? std::next(connection) : connections.erase(connection);
        }
        if (wait->revents != 0) {
            admit(listener, connections);
        }
    }
}

} // namespace burro::web
