#pragma once

#include "burro/slurm/controller.hpp"

namespace burro {

/// Under gpu.idle_after: warns a job whose GPUs are idle while another waits for one, and then cancels it.
class IdleGpus {
public:
    explicit IdleGpus(slurm::Slurmctld& slurmctld) : m_slurmctld(slurmctld) {}

    /// `idle_times` has only the jobs of this node whose use is known.
    void act(const Cluster& cluster, const std::map<JobId, Seconds>& idle_times, Timestamp now);

private:
    void judge(const Policy::Gpu& rules, const QueuedJob& job, Seconds idle_time, const QueuedJob& waiting,
               Timestamp now);

    slurm::Slurmctld& m_slurmctld;
    std::map<JobId, Timestamp> m_warned;
};

} // namespace burro
