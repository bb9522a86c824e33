#include "connection.hpp"

#include "burro/host/log.hpp"
#include "burro/ipc/message.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <thread>

namespace burro::connection {
namespace {

using namespace std::chrono_literals;

void converse(const Conversation& conversation, const Fd& connection) noexcept {
    try {
        conversation(connection);
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the client left; logging would let it flood us
    }
}

} // namespace

void wait_for(const Fd& socket, short event, Clock::time_point deadline) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
    pollfd entry{socket.get(), event, 0};
    if (left <= 0ms || ::poll(&entry, 1, static_cast<int>(left.count())) == 0) {
        throw std::system_error(ETIMEDOUT, std::generic_category());
    }
}

void send_bytes(const Fd& socket, std::string_view bytes, Clock::time_point deadline) {
    while (!bytes.empty()) {
        const auto count = ::send(socket.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
        if (count >= 0) {
            bytes.remove_prefix(static_cast<std::size_t>(count));
        } else if (errno == EAGAIN) {
            wait_for(socket, POLLOUT, deadline);
        } else {
            throw_errno("send");
        }
    }
}

void send_message(const Fd& socket, std::string_view message, Clock::time_point deadline) {
    send_bytes(socket, message, deadline);
    ::shutdown(socket.get(), SHUT_WR);
}

std::string receive_bytes(const Fd& socket, std::size_t most, Clock::time_point deadline) {
    std::string bytes;
    std::array<char, 16384> buffer;
    while (bytes.size() < most) {
        const auto count =
            ::recv(socket.get(), buffer.data(), std::min(buffer.size(), most - bytes.size()), MSG_DONTWAIT);
        if (count > 0) {
            bytes.append(buffer.data(), static_cast<std::size_t>(count));
        } else if (count == 0) {
            break;
        } else if (errno == EAGAIN) {
            wait_for(socket, POLLIN, deadline);
        } else {
            throw_errno("receive");
        }
    }
    return bytes;
}

std::string receive_message(const Fd& socket, std::size_t limit, Clock::time_point deadline) {
    auto message = receive_bytes(socket, limit + 1, deadline);
    if (message.size() > limit) {
        throw Error("the message is larger than the limit of {} KiB", limit / 1024);
    }
    return message;
}

std::string reply_of(const std::function<std::string()>& work) {
    try {
        return work();
    } catch (const std::exception& error) {
        return failure_reply(error.what());
    }
}

std::string checked_reply(std::string reply, std::string_view server) {
    if (reply.empty()) {
        throw Unreachable("burrod closed the connection on {} without an answer", server);
    }
    return reply;
}

std::shared_ptr<void> ConnectionCounts::admit(const std::string& client) {
    {
        const std::scoped_lock lock(m_mutex);
        if (m_open[client] >= m_most_each) {
            return nullptr;
        }
        ++m_open[client];
    }
    return {this, [client, counts = shared_from_this()](void* /*token*/) {
                const std::scoped_lock lock(counts->m_mutex);
                if (--counts->m_open[client] == 0) {
                    counts->m_open.erase(client);
                }
            }};
}

void accept_one(const Fd& listener, const std::function<Conversation(const Fd&)>& admit) {
    try {
        Fd connection(::accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
        if (!connection && errno != EAGAIN && errno != ECONNABORTED) {
            throw_errno("accept");
        }
        if (auto conversation = connection ? admit(connection) : nullptr) {
            std::thread(converse, std::move(conversation), std::move(connection)).detach();
        }
    } catch (const std::exception& error) {
        // Out of descriptors or threads: clients that end will free some.
        log("cannot take a connection: {}", error.what());
        std::this_thread::sleep_for(100ms);
    }
}

} // namespace burro::connection
