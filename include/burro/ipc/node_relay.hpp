#pragma once

#include "burro/base/text.hpp"

#include <chrono>
#include <map>

// `burrod node` has no port. It keeps a request open at `burrod control`, which answers it with others' questions.
namespace burro {

/// By the node's name in slurm.conf.
using NodeTexts = std::map<std::string, std::string>;

/// Asks all the nodes at once, as if on their own sockets. A node that is silent for 3 s or refuses has no reply.
/// Throws Unreachable if `burrod control` does not answer.
NodeTexts ask_nodes(const NodeTexts& requests);

/// The requests of `burrod control` that serve this. Each is a word and a newline, followed by pack_texts().
namespace relay {

/// Pairs of node and request; answers pairs of node and reply.
inline constexpr std::string_view forward = "forward";
/// Root only. The node's name, then pairs of ticket and reply. Waits, and answers triples of ticket, uid and request.
inline constexpr std::string_view poll_requests = "attend";
/// A reply starts with this mark, and a refusal is empty.
inline constexpr char reply_mark = '+';

inline constexpr std::chrono::seconds node_patience{3};
inline constexpr std::chrono::seconds longest_poll{30};

/// Unpacking throws Error.
std::string pack_texts(const Strings& texts);
Strings unpack_texts(std::string_view packed);
Strings flattened(const NodeTexts& texts);
NodeTexts paired(const Strings& texts);

/// Sends one of these requests. `holding` is how long `burrod control` may take over it.
Strings call(std::string_view verb, const Strings& texts, std::chrono::seconds holding = node_patience);

} // namespace relay
} // namespace burro
