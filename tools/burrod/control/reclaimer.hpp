#pragma once

#include "burro/policy/cluster.hpp"
#include "burro/policy/schedule.hpp"
#include "burro/slurm/controller.hpp"
#include "claims.hpp"

namespace burro {

/// Ends external jobs for the member's job that is next to start.
class Reclaimer {
public:
    explicit Reclaimer(slurm::Slurmctld& slurmctld) : m_slurmctld(slurmctld) {}

    /// `has_claim` may be out of date, and only says whether a closer look is worth the requests.
    void act(const Cluster& cluster, const Pool& pool, bool has_claim, Timestamp now);

private:
    /// A victim's way out: the policy's grace, then its own signal and the time to act on it, then SIGTERM.
    struct Notice {
        std::optional<slurm::Warning> warning;
        Timestamp given;
        Seconds time_to_save{};
        std::optional<Timestamp> warned;
        bool is_requeueable = false;

        [[nodiscard]] Timestamp earliest_end(Timestamp grace_ends, Timestamp now) const {
            return warned.value_or(warning ? std::max(grace_ends, now) : grace_ends) + time_to_save;
        }
    };

    Notice give_notice(const Pool& pool, const QueuedJob& victim, Timestamp now);
    void warn(const Pool& pool, const QueuedJob& victim, Notice& notice, Timestamp now);
    void evict(const Pool& pool, const QueuedJob& victim, const QueuedJob& claimant);
    void follow_up(const Queue& queue, const Jobs& victims, Timestamp now);

    slurm::Slurmctld& m_slurmctld;
    std::map<JobId, Notice> m_notices;
    Claims m_claims;
    Timestamp m_last_look;
};

} // namespace burro
