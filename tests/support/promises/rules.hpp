#pragma once

#include "jobs.hpp"

#include <vector>

// What the promises say of one look at the queue. It shares no logic with the product. Where a promise leaves room for
// doubt, a job neither must start nor must wait.
namespace workload {

/// The limits that the workload gives two of its users.
constexpr Size limit_of_member2{6, node_memory, 1};
constexpr long jobs_of_guest2 = 3;

class Rules {
public:
    Rules(const Jobs& jobs, bool is_weighted) : m_jobs(jobs), m_is_weighted(is_weighted) {}

    /// A job that must start now, and the promise that says so; or 0.
    [[nodiscard]] std::pair<unsigned, std::string> due() const;
    /// Whether starting the job now would surely delay the first member's batch job ahead of it.
    [[nodiscard]] bool delays_first_member(const Job& job) const;
    /// Whether a member's job may lack only GPUs that external jobs hold.
    [[nodiscard]] bool has_claimant() const;
    /// Whether the owner's started jobs, with this one, are within the owner's limits.
    [[nodiscard]] bool is_within_limits(const Job& job) const;

private:
    /// The jobs that nothing but the node keeps waiting, first to last.
    [[nodiscard]] std::vector<const Job*> line() const;
    [[nodiscard]] bool has_cpus(const Job& job) const;
    [[nodiscard]] bool has_memory(const Job& job) const;
    /// How long a member's batch job waits if the started jobs, and `extra`, run to their limits.
    [[nodiscard]] burro::Seconds wait_of(const Job& job, const Job* extra) const;
    [[nodiscard]] bool surely_spares(const Job& job, const Job& member) const;
    [[nodiscard]] bool surely_spares_all_members(const Job& job) const;

    const Jobs& m_jobs;
    bool m_is_weighted;
};

} // namespace workload
