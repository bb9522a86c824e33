#pragma once

#include "burro/ipc/socket.hpp"

#include <map>
#include <memory>
#include <mutex>

// What the Unix socket and the cluster's port have in common. A message ends where its sender stops writing.
namespace burro::connection {

using Clock = std::chrono::steady_clock;

inline constexpr int connections_per_user = 128;
inline constexpr std::chrono::seconds client_patience{2};

/// These throw std::system_error when the connection fails, and at the deadline.
void wait_for(const Fd& socket, short event, Clock::time_point deadline);
void send_bytes(const Fd& socket, std::string_view bytes, Clock::time_point deadline);
void send_message(const Fd& socket, std::string_view message, Clock::time_point deadline);
/// Fewer than `most` only where the message ends.
std::string receive_bytes(const Fd& socket, std::size_t most, Clock::time_point deadline);
/// Throws Error past the limit.
std::string receive_message(const Fd& socket, std::size_t limit, Clock::time_point deadline);

/// The reply that `work` returns, or one that says why it failed.
std::string reply_of(const std::function<std::string()>& work);
/// Throws Unreachable if it is empty.
std::string checked_reply(std::string reply, std::string_view server);

class ConnectionCounts : public std::enable_shared_from_this<ConnectionCounts> {
public:
    explicit ConnectionCounts(int most_each) : m_most_each(most_each) {}

    /// A token that counts as one of the client's connections while it lives, or null if it has too many.
    std::shared_ptr<void> admit(const std::string& client);

private:
    int m_most_each;
    std::mutex m_mutex;
    std::map<std::string, int> m_open;
};

using Conversation = std::function<void(const Fd& connection)>;

/// Takes a connection, and holds the conversation that `admit` gives, if any, on a thread of its own.
void accept_one(const Fd& listener, const std::function<Conversation(const Fd& connection)>& admit);

} // namespace burro::connection
