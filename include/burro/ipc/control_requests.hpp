#pragma once

#include "burro/ipc/node_requests.hpp"
#include "burro/policy/pool.hpp"

namespace burro {

struct Cluster;
struct History;

/// By the node's name in slurm.conf.
template <typename Value>
using ByNode = std::map<std::string, Value>;

} // namespace burro

// What `burrod control` can be asked. Its requests.cpp says by whom.
namespace burro::control {

/// These three answer in words for the user.
inline constexpr Operation<Nothing, std::string> enrol{"enrol"};
inline constexpr Operation<std::string, std::string> add_member{"add-member"};
inline constexpr Operation<std::string, std::string> remove_member{"remove-member"};
/// By the name of each roster that has the caller. It answers from memory.
inline constexpr Operation<Nothing, std::map<std::string, UserClass>> who_am_i{"who-am-i"};
inline constexpr Operation<Nothing, std::map<std::string, UserClass>> list_users{"list-users"};
/// So many more minutes for the caller's running job. It answers in words for the user.
inline constexpr Operation<std::pair<JobId, unsigned>, std::string> extend{"extend"};
/// Brings every association in line with the policy now.
inline constexpr Operation<Nothing, Nothing> reconcile{"reconcile"};
/// Whether a member may want GPUs back in this pool.
inline constexpr Operation<std::string, bool> has_claim{"has-claim"};
/// Of this node.
inline constexpr Operation<std::string, QueueView> queue_view{"queue-view"};
/// From Prometheus, whose token only the daemon may read.
inline constexpr Operation<JobId, History> history{"history"};

/// For a node that is lost, the last that it sent.
inline constexpr Operation<ByNode<std::vector<JobId>>, std::vector<Measurement>> measurements{"measurements"};
/// Empty unless cgroups measure the job now.
inline constexpr Operation<ReportRequest, std::string> report{"report"};
/// A node's parts of runs on several nodes.
inline constexpr Operation<std::vector<Measurement>, Nothing> add_parts{"add-parts"};

/// A run, by its job and its time of submission in Unix seconds.
using RunKey = std::pair<JobId, long>;
/// Under PrivateData=jobs the summaries are kept here, since any user can read slurmdbd's log of changes to jobs.
inline constexpr Operation<std::tuple<RunKey, Uid, std::string>, Nothing> store_summary{"store-summary"};
/// One for each run, and empty where it has none or is private. There are none at all if nothing has ever been stored.
inline constexpr Operation<std::vector<RunKey>, Strings> stored_summaries{"stored-summaries"};

// `burrod node` has no port. It keeps `poll` open, and that is answered with the requests that others `forward`.
enum class Ticket : std::uint64_t {};
using Questions = std::vector<std::tuple<Ticket, Uid, std::string>>;
using Replies = std::map<Ticket, std::string>;
inline constexpr Operation<std::pair<std::string, Replies>, Questions> poll{"poll"};
/// Asks all the nodes at once, as if on their own sockets. One that stays silent has no reply.
inline constexpr Operation<ByNode<std::string>, ByNode<std::string>> forward{"forward"};
inline constexpr Seconds node_patience{3};
inline constexpr Seconds longest_poll{30};

bool is_primary(const Cluster& cluster);

/// The nodes talk only to the primary controller. `port` goes to that one through its port, even from its own host.
enum class Controller { nearest, primary, port };
std::string exchange(Controller controller, std::string_view request, Seconds timeout);

/// Through the local socket on a controller, and through `control.port` elsewhere. Throws Unreachable or Error.
template <typename Op>
auto ask(Op operation, const typename Op::Argument& argument = {}, Seconds timeout = Seconds{120}) {
    return operation.result(exchange(Controller::nearest, operation.request(argument), timeout));
}

template <typename Op>
auto ask_primary(Op operation, const typename Op::Argument& argument, Seconds timeout = 2 * node_patience) {
    return operation.result(exchange(Controller::primary, operation.request(argument), timeout));
}

} // namespace burro::control
