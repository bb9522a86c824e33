#pragma once

#include "burro/base/ids.hpp"
#include "burro/ipc/control_requests.hpp"

#include <condition_variable>
#include <mutex>

namespace burro {

/// Passes questions to the nodes that wait for them, and their replies back. Any thread may call it.
class NodeRequestBroker {
public:
    /// The replies that came in time. A node that is known to be away costs no waiting.
    ByNode<std::string> ask(Uid caller, const ByNode<std::string>& requests);

    /// Takes the node's replies, and waits for its next questions.
    control::Questions poll(const std::string& node, const control::Replies& replies);

private:
    using Clock = std::chrono::steady_clock;
    using Ticket = control::Ticket;

    /// One call of ask(), on whose stack it lives.
    struct PendingRequest {
        Uid caller{};
        const ByNode<std::string>* requests = nullptr;
        ByNode<std::string> replies;
        std::size_t unanswered = 0;
        std::condition_variable answered;
    };

    /// A question stays until it is answered, so that a connection that has died swallows none.
    struct NodeChannel {
        std::map<Ticket, PendingRequest*> questions;
        Clock::time_point present_until;
        std::condition_variable asked;
    };

    std::mutex m_mutex;
    std::map<std::string, NodeChannel> m_channels;
    std::condition_variable m_joined;
    const Clock::time_point m_start = Clock::now();
    /// Starts above those of any earlier daemon, whose questions a node may still be answering.
    std::uint64_t m_last_ticket =
        static_cast<std::uint64_t>(std::chrono::system_clock::now().time_since_epoch().count());
};

} // namespace burro
