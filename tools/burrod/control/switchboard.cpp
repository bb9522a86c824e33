#include "switchboard.hpp"

#include "burro/base/error.hpp"

#include <algorithm>
#include <set>

namespace burro {

NodeTexts Switchboard::ask(Uid caller, const NodeTexts& requests) {
    const auto deadline = Clock::now() + relay::node_patience;
    Round round{.caller = caller, .requests = &requests};
    std::unique_lock lock(m_mutex);
    // After a restart, the nodes need a moment to call again.
    m_joined.wait_until(lock, m_start + relay::node_patience * 2 / 3, [&] {
        return std::ranges::all_of(requests, [&](const auto& entry) { return m_lines.contains(entry.first); });
    });

    const Ticket ticket = ++m_last_ticket;
    std::vector<Line*> asked;
    for (const auto& [node, request] : requests) {
        if (const auto line = m_lines.find(node); line != m_lines.end() && line->second.present_until > Clock::now()) {
            asked.push_back(&line->second);
        }
    }
    for (auto* line : asked) {
        line->questions[ticket] = &round;
        line->asked.notify_all();
    }
    round.unanswered = asked.size();
    round.answered.wait_until(lock, deadline, [&] { return round.unanswered == 0; });
    for (auto* line : asked) {
        if (line->questions.erase(ticket) > 0) {
            line->present_until = {};
        }
    }
    return std::move(round.replies);
}

Strings Switchboard::attend(const Strings& request) {
    if (request.empty()) {
        throw Error("the node did not give its name");
    }
    const auto& node = request.front();
    std::unique_lock lock(m_mutex);
    const auto [entry, is_new] = m_lines.try_emplace(node);
    auto& line = entry->second;
    line.present_until = Clock::now() + relay::longest_attendance + relay::node_patience;
    if (is_new) {
        m_joined.notify_all();
    }
    for (const auto& [ticket, reply] : relay::paired({request.begin() + 1, request.end()})) {
        if (const auto question = line.questions.extract(parse_number<Ticket>(ticket).value_or(0))) {
            auto& round = *question.mapped();
            if (reply.starts_with(relay::reply_mark)) {
                round.replies[node] = reply.substr(1);
            }
            if (--round.unanswered == 0) {
                round.answered.notify_one();
            }
        }
    }

    line.asked.wait_for(lock, relay::longest_attendance, [&] { return !line.questions.empty(); });
    // One question a user at a time, so that nobody waits behind another's many.
    std::set<Uid> served;
    Strings questions;
    for (const auto& [ticket, round] : line.questions) {
        if (served.insert(round->caller).second) {
            questions.insert(questions.end(),
                             {std::to_string(ticket), std::to_string(raw(round->caller)), round->requests->at(node)});
        }
    }
    return questions;
}

} // namespace burro
