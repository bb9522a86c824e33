#include "controller_link.hpp"

#include "burro/ipc/control_requests.hpp"
#include "burro/ipc/periodic_tasks.hpp"
#include "burro/measure/node_client.hpp"
#include "waited_runs.hpp"

#include <thread>
#include <utility>

namespace burro {
namespace {

using namespace std::chrono_literals;

/// Leaves room for quoting them in the request that carries the replies.
constexpr std::size_t reply_room = request_limit / 2;

bool is_node(const Cluster& cluster) {
    return cluster.control_port() && !cluster.here.node.empty();
}

/// Outlasts a restart of `burrod control`, which takes a node that is slow to call again for lost.
control::Questions wait_for_questions(const std::string& node, const control::Replies& replies) {
    for (int attempts_left = 25;; --attempts_left) {
        try {
            return control::ask_primary(control::poll, {node, replies}, control::longest_poll + control::node_patience);
        } catch (const Unreachable&) {
            if (attempts_left == 0) {
                throw;
            }
            std::this_thread::sleep_for(400ms);
        }
    }
}

/// Each call brings the replies to the last one's questions. Returns only by an exception.
void poll_requests(const std::string& node, const Service& service) {
    for (control::Replies replies;;) {
        std::size_t size = 0;
        for (const auto& [ticket, caller, request] : wait_for_questions(node, std::exchange(replies, {}))) {
            std::string reply = answer(service, caller, request);
            reply = reply.size() < reply_room ? std::move(reply) : failure_reply("the reply is too large");
            size += reply.size();
            if (size >= reply_room) {
                break; // The rest are asked again.
            }
            replies[ticket] = std::move(reply);
        }
    }
}

/// What is sent is all that will be known if the node dies: often for a young run, once a minute for an old one.
bool is_due(const Run& run, Instant last_round, Instant round) {
    const auto age = round - run.start;
    const Instant::duration period = age < 20s ? 2s : age < 10min ? 10s : 60s;
    return run.spans_nodes && (last_round < run.start || (last_round - run.start) / period != age / period);
}

class Reporter {
public:
    Reporter(Sampler& sampler, Spool& spool) : m_sampler(&sampler), m_keeper(spool) {}

    void operator()(const Cluster& cluster) {
        const auto waited = waited_runs();
        m_keeper.update(waited);
        if (!is_node(cluster)) {
            return;
        }
        const auto round = instant();
        const auto due = [round, last = std::exchange(m_last_round, round)](const Run& run) {
            return is_due(run, last, round);
        };
        auto parts = m_sampler->measure(due);
        for (auto& part : parts) {
            part.stage = Measurement::Stage::open;
        }
        for (const auto& [file, run] : waited) {
            if (due(run)) {
                parts.push_back(waited_measurement(run, Measurement::Stage::open));
            }
        }
        send_parts(cluster.here.node, parts);
    }

private:
    Sampler* m_sampler;
    WaitedRunKeeper m_keeper;
    Instant m_last_round;
};

} // namespace

void join_cluster(PeriodicTasks& tasks, const Service& service, Sampler& sampler, Spool& spool) {
    tasks.add_unwatched("questions from other hosts", 200ms, [&](const Cluster& cluster) {
        if (is_node(cluster)) {
            poll_requests(cluster.here.node, service);
        }
    });
    tasks.add("jobs on several nodes", 500ms, Reporter(sampler, spool));
}

} // namespace burro
