#include "burro/ipc/socket.hpp"

#include "connection.hpp"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

namespace burro {
namespace {

using namespace connection;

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

} // namespace

std::string exchange(const Path& socket, std::string_view request, std::chrono::milliseconds timeout) {
    const auto deadline = Clock::now() + timeout;
    std::string reply;
    try {
        const Fd connection = open_socket(socket, ::connect, timeout);
        send_message(connection, request, deadline);
        reply = receive_message(connection, default_read_limit, deadline);
    } catch (const std::system_error& error) {
        throw Unreachable("burrod does not answer on {}: {}", socket.string(), error.code().message());
    }
    return checked_reply(std::move(reply), socket.native());
}

void serve(const Path& socket, const RequestHandler& handler) {
    ::unlink(socket.c_str());
    const Fd listener = open_socket(socket, ::bind, client_patience);
    if (::chmod(socket.c_str(), 0666) != 0 || ::listen(listener.get(), SOMAXCONN) != 0) {
        throw_errno("cannot listen on {}", socket.string());
    }
    const auto users = std::make_shared<ConnectionCounts>(connections_per_user);
    for (;;) {
        accept_one(listener, [&](const Fd& connection) -> Conversation {
            ucred peer{};
            socklen_t size = sizeof peer;
            if (::getsockopt(connection.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) {
                throw_errno("cannot tell who is calling");
            }
            const auto place = users->admit(std::to_string(peer.uid));
            return !place ? Conversation{} : [&handler, place, caller = Uid{peer.uid}](const Fd& client) {
                const auto reply = reply_of([&] {
                    return handler(caller, receive_message(client, request_limit, Clock::now() + client_patience));
                });
                send_message(client, reply, Clock::now() + client_patience);
            };
        });
    }
}

} // namespace burro
