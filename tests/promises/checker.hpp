#pragma once

#include <bitset>
#include <map>
#include <set>
#include <string>
#include <vector>

// Checks the open-project promises against what Slurm shows on the sandbox's node. It shares no logic with
// the product, and takes a job's class from its owner's name.
namespace workload {

constexpr unsigned node_cpus = 8;
constexpr long node_memory = 24000;
constexpr unsigned node_gpus = 2;

struct Job {
    unsigned id = 0;
    std::string user;
    bool interactive = false;
    bool started = false;
    bool suspended = false;
    bool ready = false; ///< Waiting, and neither held nor deferred.
    unsigned priority = 0;
    unsigned minutes = 0;
    unsigned cpus = 0;
    long memory = 0;
    unsigned gpus = 0;
    std::string partition;
    std::bitset<node_cpus> cores;

    [[nodiscard]] bool is_external() const { return user.starts_with("guest"); }
    [[nodiscard]] bool is_member_batch() const { return !is_external() && !interactive; }
};

using Jobs = std::map<unsigned, Job>;

/// The jobs that are waiting or have started.
Jobs look();

class Checker {
public:
    explicit Checker(bool weighted) : m_weighted(weighted) {}

    /// Checks all that must never happen, against the last look.
    void observe(const Jobs& jobs);

    /// The job that should start now, and the promise that says so; or nothing.
    [[nodiscard]] std::pair<unsigned, std::string> overdue() const;

    /// Counts a broken promise once for each job.
    void record(const std::string& promise, unsigned job);

    /// The workload itself cancelled or requeued the job.
    void expect_end(unsigned job) { m_ended_by_us.insert(job); }

    /// Call when nothing is overdue: each killed job must by now have made way for a member's.
    void account_for_kills();

    [[nodiscard]] const Jobs& jobs() const { return m_jobs; }

    std::map<std::string, std::set<unsigned>> broken;
    std::map<std::string, unsigned> events;

private:
    void check_totals(const Jobs& jobs);
    void check_start(const Job& job, const Jobs& jobs);

    bool m_weighted;
    Jobs m_jobs;
    std::set<unsigned> m_ended_by_us;
    std::vector<Job> m_killed;
    unsigned m_gpus_given_to_members = 0;
};

} // namespace workload
