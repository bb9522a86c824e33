#pragma once

#include "rules.hpp"

#include <set>

namespace workload {

/// Follows the queue from look to look, and records each broken promise.
class Checker {
public:
    explicit Checker(bool is_weighted) : m_is_weighted(is_weighted) {}

    /// Checks all that must never happen, against the last look.
    void observe(const Jobs& jobs);

    /// The job that should start now, and the promise that says so; or 0.
    [[nodiscard]] std::pair<unsigned, std::string> overdue() const;
    /// That job has not started in time.
    void give_up_on(unsigned job, const std::string& promise);

    /// The workload itself cancels the job.
    void expect_end(unsigned job) { m_ended_by_us.insert(job); }
    /// The workload has changed what members wait for, perhaps in the middle of a reclaim.
    void note_change_of_members();

    [[nodiscard]] const Jobs& jobs() const { return m_jobs; }

    std::map<std::string, std::set<unsigned>> broken;
    std::map<std::string, unsigned> events;

private:
    /// Counts a broken promise once for each job. `pattern` is the gang scheduler's known exception that fits, if any.
    void record(std::string promise, unsigned job, const char* pattern = nullptr);
    void check_totals(const Jobs& jobs);
    void check_start(const Job& job, const Jobs& jobs);
    void check_kill(const Job& job);

    bool m_is_weighted;
    Jobs m_jobs;
    std::set<unsigned> m_ended_by_us;
    std::set<unsigned> m_stuck;
    // What Slurm does now may have been decided a few seconds ago.
    std::map<unsigned, burro::Timestamp> m_last_harmless; ///< By family.
    burro::Timestamp m_last_claimant;
    burro::Timestamp m_last_change;
    unsigned m_unused_victim = 0; ///< No member's job has had a GPU since it was killed.
};

} // namespace workload
