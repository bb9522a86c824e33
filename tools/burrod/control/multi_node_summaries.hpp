#pragma once

#include "burro/efficiency/joint_usage.hpp"
#include "burro/slurm/admin_comment.hpp"
#include "node_request_broker.hpp"

namespace burro {

/// The only writer of the summaries of runs on several nodes. It stores nothing: a node keeps its part, and sends it
/// again, until it sees it in the summary. Any thread may call it.
class MultiNodeSummaries {
public:
    explicit MultiNodeSummaries(NodeRequestBroker& broker) : m_broker(broker) {}

    /// Takes a node's figures so far, or its last.
    void add(const std::vector<Measurement>& parts);

    /// What each node has on its jobs. Where a node is silent or has forgotten a
    /// run, the last that it sent stands in.
    std::vector<Measurement> gather(const ByNode<std::vector<JobId>>& jobs);

    /// Writes the summaries that are due. For one thread only.
    void make_pass();

private:
    using Clock = std::chrono::steady_clock;

    struct PartsOfJob {
        std::map<std::pair<std::string, Timestamp>, Measurement> parts; ///< By node and beginning.
        /// By the run's start. slurmctld forgets it when the job is requeued, as it is when a node dies.
        std::map<Timestamp, std::vector<NodeUsage>> allocations;
        bool wants_allocation = false;
        Clock::time_point last_heard;
        Clock::time_point due;
    };

    void note_allocations();
    /// The jobs that have ended on a node, or whose nodes have all fallen silent.
    std::map<JobId, PartsOfJob> due_jobs();
    /// False while a node is still ending the run.
    static bool summarise(const accounting::JobRecord& run, const PartsOfJob& job,
                          const std::vector<Measurement>& measurements, accounting::SummaryWriter& writer);
    void forget(const accounting::JobRecord& run, const accounting::RecordedRuns& runs);

    NodeRequestBroker& m_broker;
    std::mutex m_mutex;
    std::map<JobId, PartsOfJob> m_jobs;
};

} // namespace burro
