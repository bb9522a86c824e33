#include "node_request_broker.hpp"

#include <algorithm>
#include <set>

namespace burro {

ByNode<std::string> NodeRequestBroker::ask(Uid caller, const ByNode<std::string>& requests) {
    const auto deadline = Clock::now() + control::node_patience;
    PendingRequest pending{.caller = caller, .requests = &requests};
    std::unique_lock lock(m_mutex);
    // After a restart, the nodes need a moment to call again.
    m_joined.wait_until(lock, m_start + control::node_patience * 2 / 3, [&] {
        return std::ranges::all_of(requests, [&](const auto& entry) { return m_channels.contains(entry.first); });
    });

    const Ticket ticket{++m_last_ticket};
    std::vector<NodeChannel*> asked;
    for (const auto& [node, request] : requests) {
        if (const auto channel = m_channels.find(node);
            channel != m_channels.end() && channel->second.present_until > Clock::now()) {
            asked.push_back(&channel->second);
        }
    }
    for (auto* channel : asked) {
        channel->questions[ticket] = &pending;
        channel->asked.notify_all();
    }
    pending.unanswered = asked.size();
    pending.answered.wait_until(lock, deadline, [&] { return pending.unanswered == 0; });
    for (auto* channel : asked) {
        if (channel->questions.erase(ticket) > 0) {
            channel->present_until = {};
        }
    }
    return std::move(pending.replies);
}

control::Questions NodeRequestBroker::poll(const std::string& node, const control::Replies& replies) {
    std::unique_lock lock(m_mutex);
    const auto [entry, is_new] = m_channels.try_emplace(node);
    auto& channel = entry->second;
    channel.present_until = Clock::now() + control::longest_poll + control::node_patience;
    if (is_new) {
        m_joined.notify_all();
    }
    for (const auto& [ticket, reply] : replies) {
        if (const auto question = channel.questions.extract(ticket)) {
            auto& pending = *question.mapped();
            pending.replies[node] = reply;
            if (--pending.unanswered == 0) {
                pending.answered.notify_one();
            }
        }
    }

    channel.asked.wait_for(lock, control::longest_poll, [&] { return !channel.questions.empty(); });
    // One question a user at a time, so that nobody waits behind another's many.
    std::set<Uid> served;
    control::Questions questions;
    for (const auto& [ticket, pending] : channel.questions) {
        if (served.insert(pending->caller).second) {
            questions.emplace_back(ticket, pending->caller, pending->requests->at(node));
        }
    }
    return questions;
}

} // namespace burro
