#pragma once

#include "burro/policy/capacity.hpp"

#include <list>

namespace burro {

/// One line of waiting jobs in a forecast, with what keeps each back apart from the node.
class WaitingJobs {
public:
    struct Entry {
        const QueuedJob* job = nullptr;
        unsigned tasks = 1; ///< That have yet to start.
        Timestamp earliest;
        std::vector<JobId> depends_on;
        std::vector<const OwnerLimit*> limits;
        std::optional<Footprint> footprint; ///< Worked out when it is first tried.
    };

    WaitingJobs(const PoolState& pool_state, const Jobs& line, const Jobs& running);

    /// Whether Slurm would try the job at that time.
    [[nodiscard]] bool is_eligible(const Entry& entry, Timestamp time) const;
    void note_start(Entry& entry);
    void note_end(const QueuedJob& job);
    /// The first time after `time` at which a begin time comes or a reservation ends, or Timestamp::max().
    [[nodiscard]] Timestamp next_change(Timestamp time) const;

    std::list<Entry> entries;

private:
    struct Held {
        Resources resources;
        unsigned jobs = 0;
    };

    void count(const QueuedJob& job, int tasks);
    [[nodiscard]] std::vector<const OwnerLimit*> limits_on(const QueuedJob& job) const;
    void hold(const QueuedJob& job);
    [[nodiscard]] bool is_within(const OwnerLimit* limit, const QueuedJob& job) const;

    const PoolState& m_state;
    std::vector<Timestamp> m_changes;
    std::map<JobId, int> m_unfinished;         ///< Tasks, by the id of each job and array that another depends on.
    std::map<JobId, unsigned> m_running_tasks; ///< By array.
    std::multimap<std::optional<Uid>, const OwnerLimit*> m_limits;
    std::map<std::pair<const OwnerLimit*, Uid>, Held> m_held;
};

} // namespace burro
