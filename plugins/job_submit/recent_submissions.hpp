#pragma once

#include "burro/policy/cluster.hpp"

#include <deque>
#include <mutex>

namespace burro {

/// A finished job stays in slurmctld's table for MinJobAge, where no limit counts it. So a user who submits and
/// cancels could fill the table, and then nobody could submit.
class RecentSubmissions {
public:
    /// Counts the jobs, unless the pool's external users would then have more than their limit.
    bool admit(const Cluster& cluster, const Pool& pool, unsigned jobs) {
        constexpr Seconds purge_interval{60};
        const std::scoped_lock lock(m_mutex);
        auto& [submissions, sum] = m_pools[pool.policy.pool];
        for (; !submissions.empty() && submissions.front().first + cluster.min_job_age + purge_interval < now();
             submissions.pop_front()) {
            sum -= submissions.front().second;
        }
        if (jobs > cluster.external_job_limit() - std::min(sum, cluster.external_job_limit())) {
            return false;
        }
        submissions.emplace_back(now(), jobs);
        sum += jobs;
        return true;
    }

private:
    struct Window {
        std::deque<std::pair<Timestamp, unsigned>> submissions;
        unsigned sum = 0;
    };

    std::mutex m_mutex;
    std::map<std::string, Window> m_pools;
};

} // namespace burro
