#include "burro/host/socket.hpp"

#include "burro/host/log.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <map>
#include <memory>
#include <mutex>
#include <thread>

namespace burro {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr std::size_t request_limit = std::size_t{1} << 20U;
constexpr int connections_per_user = 128;
constexpr auto client_patience = 2s;
// The first byte of a reply.
constexpr char success_mark = '+';
constexpr char failure_mark = '-';

void wait_for(const Fd& socket, short event, Clock::time_point deadline) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
    pollfd entry{socket.get(), event, 0};
    if (left <= 0ms || ::poll(&entry, 1, static_cast<int>(left.count())) == 0) {
        throw std::system_error(ETIMEDOUT, std::generic_category());
    }
}

void send_message(const Fd& socket, std::string_view message, Clock::time_point deadline) {
    while (!message.empty()) {
        const auto count = ::send(socket.get(), message.data(), message.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
        if (count >= 0) {
            message.remove_prefix(static_cast<std::size_t>(count));
        } else if (errno == EAGAIN) {
            wait_for(socket, POLLOUT, deadline);
        } else {
            throw_errno("send");
        }
    }
    ::shutdown(socket.get(), SHUT_WR);
}

std::string receive_message(const Fd& socket, std::size_t limit, Clock::time_point deadline) {
    std::string message;
    std::array<char, 16384> buffer;
    while (const auto count = ::recv(socket.get(), buffer.data(), buffer.size(), MSG_DONTWAIT)) {
        if (count > 0) {
            message.append(buffer.data(), static_cast<std::size_t>(count));
        } else if (errno == EAGAIN) {
            wait_for(socket, POLLIN, deadline);
        } else {
            throw_errno("receive");
        }
        if (message.size() > limit) {
            throw Error("the message is larger than the limit of {} KiB", limit / 1024);
        }
    }
    return message;
}

/// A new socket, bound or connected to `path`.
Fd open_socket(const Path& path, int (*attach)(int, const sockaddr*, socklen_t), std::chrono::milliseconds timeout) {
    sockaddr_un address{AF_UNIX, {}};
    if (path.native().size() >= sizeof address.sun_path) {
        throw Error("the socket's path {} is too long", path.string());
    }
    path.native().copy(address.sun_path, sizeof address.sun_path);
    // connect() waits for room in the listener's backlog under the send timeout.
    const timeval patience{timeout.count() / 1000, timeout.count() % 1000 * 1000};
    Fd socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    if (!socket || ::setsockopt(socket.get(), SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) != 0 ||
        attach(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
        throw_errno("cannot open {}", path.string());
    }
    return socket;
}

class ConnectionCounts {
public:
    /// A token that counts as one of the user's connections while it lives, or null if the user has too many.
    std::shared_ptr<void> admit(Uid user) {
        {
            const std::lock_guard lock(m_mutex);
            if (m_open[user] >= connections_per_user) {
                return nullptr;
            }
            ++m_open[user];
        }
        return {this, [user](ConnectionCounts* counts) {
                    const std::lock_guard lock(counts->m_mutex);
                    --counts->m_open[user];
                }};
    }

private:
    std::mutex m_mutex;
    std::map<Uid, int> m_open;
};

void answer(const Fd& connection, Uid caller, const RequestHandler& handler) noexcept {
    try {
        std::string reply;
        try {
            const auto request = receive_message(connection, request_limit, Clock::now() + client_patience);
            reply = success_mark + handler(caller, request);
        } catch (const std::exception& error) {
            reply = failure_mark + std::string(error.what());
        }
        send_message(connection, reply, Clock::now() + client_patience);
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the client left; logging would let it flood us
    }
}

} // namespace

std::string ask(const Path& socket, std::string_view request, std::chrono::milliseconds timeout) {
    const auto deadline = Clock::now() + timeout;
    std::string reply;
    try {
        const Fd connection = open_socket(socket, ::connect, timeout);
        send_message(connection, request, deadline);
        reply = receive_message(connection, default_read_limit, deadline);
    } catch (const std::system_error& error) {
        throw Unreachable("burrod does not answer on {}: {}", socket.string(), error.code().message());
    }
    if (reply.empty()) {
        throw Unreachable("burrod closed the connection on {} without an answer", socket.string());
    }
    if (reply.front() != success_mark) {
        throw Error("{}", reply.substr(1));
    }
    return reply.substr(1);
}

void serve(const Path& socket, const RequestHandler& handler) {
    ::unlink(socket.c_str());
    const Fd listener = open_socket(socket, ::bind, client_patience);
    if (::chmod(socket.c_str(), 0666) != 0 || ::listen(listener.get(), SOMAXCONN) != 0) {
        throw_errno("cannot listen on {}", socket.string());
    }
    ConnectionCounts counts;
    for (;;) {
        try {
            Fd connection(::accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
            ucred peer{};
            socklen_t size = sizeof peer;
            if (!connection || ::getsockopt(connection.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) {
                throw_errno("cannot accept a connection");
            }
            if (auto token = counts.admit(Uid{peer.uid})) {
                std::thread([&handler, client = std::move(connection), held = std::move(token), peer] {
                    answer(client, Uid{peer.uid}, handler);
                }).detach();
            }
        } catch (const std::exception& error) {
            // Out of descriptors or threads: clients that end will free some.
            log("{}: {}", socket.string(), error.what());
            std::this_thread::sleep_for(100ms);
        }
    }
}

} // namespace burro
