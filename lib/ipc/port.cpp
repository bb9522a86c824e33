#include "burro/ipc/port.hpp"

#include "connection.hpp"
#include "credentials.hpp"

#include <netdb.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>

namespace burro {
namespace {

using namespace connection;
using namespace std::chrono_literals;

constexpr int strangers_per_host = 256;
/// A host that is down never refuses, and the caller's timeout is meant for a slow answer.
constexpr auto connect_patience = 5s;
/// Leaves room for base64.
constexpr std::size_t encoded_request_limit = request_limit * 2;

Fd connect_to(const RemoteServer& server, Clock::time_point deadline) {
    const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    addrinfo* first = nullptr;
    if (const int code = ::getaddrinfo(server.host.c_str(), std::to_string(server.port).c_str(), &hints, &first)) {
        throw Unreachable("cannot find the controller {}: {}", server.host, ::gai_strerror(code));
    }
    const std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)> owned(first, ::freeaddrinfo);
    int failure = 0;
    for (const auto* address = first; address != nullptr; address = address->ai_next) {
        Fd socket(::socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
        failure = socket && ::connect(socket.get(), address->ai_addr, address->ai_addrlen) == 0 ? 0 : errno;
        if (failure == EINPROGRESS) {
            wait_for(socket, POLLOUT, deadline);
            socklen_t size = sizeof failure;
            ::getsockopt(socket.get(), SOL_SOCKET, SO_ERROR, &failure, &size);
        }
        if (failure == 0) {
            return socket;
        }
    }
    throw std::system_error(failure, std::generic_category());
}

Fd listen_on(std::uint16_t port) {
    constexpr int type = SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK;
    const int on = 1;
    const int off = 0;
    // With all else zero, this is also IPv4's "any address".
    sockaddr_in6 any{.sin6_family = AF_INET6, .sin6_port = htons(port)};
    Fd listener(::socket(AF_INET6, type, 0));
    if (listener) {
        ::setsockopt(listener.get(), IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof off);
    } else {
        any.sin6_family = AF_INET;
        listener = Fd(::socket(AF_INET, type, 0));
    }
    if (::setsockopt(listener.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
        ::bind(listener.get(), reinterpret_cast<const sockaddr*>(&any), sizeof any) != 0 ||
        ::listen(listener.get(), SOMAXCONN) != 0) {
        throw_errno("cannot listen on port {}", port);
    }
    return listener;
}

/// Empty if the peer has left.
std::string address_of_peer(const Fd& connection) {
    sockaddr_storage peer{};
    socklen_t size = sizeof peer;
    std::array<char, NI_MAXHOST> text{};
    if (::getpeername(connection.get(), reinterpret_cast<sockaddr*>(&peer), &size) == 0) {
        ::getnameinfo(reinterpret_cast<sockaddr*>(&peer), size, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
    }
    return text.data();
}

/// The server sends its nonce; the client its own, and the request in credentials; the server the reply in them.
void answer(const Fd& client, const Signer& signer, std::shared_ptr<void> place, ConnectionCounts& users,
            const RequestHandler& handler) {
    const auto deadline = Clock::now() + client_patience;
    auto nonces = make_nonce();
    send_bytes(client, nonces, deadline);
    nonces += receive_bytes(client, nonce_size, deadline);
    std::optional<Uid> caller;
    const auto reply = reply_of([&] {
        const auto request =
            from_credentials(signer, receive_message(client, encoded_request_limit, deadline), "request " + nonces);
        caller = request.sender;
        place = caller == Uid::root ? nullptr : users.admit(std::to_string(raw(*caller)));
        if (!place && caller != Uid::root) {
            throw Error("you already have {} requests open", connections_per_user);
        }
        return handler(*caller, request.message);
    });
    const auto encoded = to_credentials(signer, reply, "reply " + nonces, caller);
    send_message(client, encoded, Clock::now() + client_patience);
}

} // namespace

std::string exchange(const RemoteServer& server, std::string_view request, std::chrono::milliseconds timeout) {
    if (request.size() > request_limit) {
        throw Error("the request is larger than the limit of {} KiB", request_limit / 1024);
    }
    const auto start = Clock::now();
    const auto deadline = start + timeout;
    const auto place = fmt::format("{}:{}", server.host, server.port);
    VerifiedMessage reply{.sender = server.user};
    try {
        const Fd connection = connect_to(server, std::min(deadline, start + connect_patience));
        const auto own = make_nonce();
        const auto nonces = receive_bytes(connection, nonce_size, deadline) + own;
        send_message(connection, own + to_credentials(*server.signer, request, "request " + nonces, server.user),
                     deadline);
        if (const auto encoded = receive_message(connection, default_read_limit, deadline); !encoded.empty()) {
            reply = from_credentials(*server.signer, encoded, "reply " + nonces);
        }
    } catch (const std::system_error& error) {
        throw Unreachable("burrod does not answer on {}: {}", place, error.code().message());
    } catch (const Error& error) {
        throw Unreachable("cannot talk to burrod on {}: {}", place, error.what());
    }
    if (reply.sender != server.user) {
        throw Unreachable("what listens on {} is not burrod: it runs as uid {}, not as SlurmUser", place,
                          raw(reply.sender));
    }
    return checked_reply(std::move(reply.message), place);
}

void serve(std::uint16_t port, const SharedSigner& signer, const RequestHandler& handler,
           const std::function<bool()>& wanted) {
    const Fd listener = listen_on(port);
    const auto hosts = std::make_shared<ConnectionCounts>(strangers_per_host);
    const auto users = std::make_shared<ConnectionCounts>(connections_per_user);
    const auto admit = [&](const Fd& connection) -> Conversation {
        auto place = hosts->admit(address_of_peer(connection));
        return !place ? Conversation{} : [&handler, signer, users, place](const Fd& client) mutable {
            answer(client, *signer, std::move(place), *users, handler);
        };
    };
    while (wanted()) {
        for (const auto next_check = Clock::now() + 1s; Clock::now() < next_check;) {
            if (pollfd entry{listener.get(), POLLIN, 0}; ::poll(&entry, 1, 1000) > 0) {
                accept_one(listener, admit);
            }
        }
    }
}

} // namespace burro
