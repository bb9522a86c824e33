#pragma once

#include "burro/measure/cgroup.hpp"
#include "burro/policy/weights.hpp"
#include "extensions.hpp"
#include "thread_demand.hpp"

#include <functional>

namespace burro {

/// The only writer of jobs' CPU weights, for weighted sharing and for red cards. It also gives a job back the time that
/// sharing took.
class Weights {
public:
    explicit Weights(slurm::Slurmctld& slurmctld) : m_slurmctld(slurmctld), m_extensions(slurmctld) {}

    /// Call it a few times a second, so that a new job has its weight at once.
    void update(const Pool& pool, const std::map<JobId, std::string>& job_cgroups);

private:
    struct Counters {
        std::chrono::steady_clock::time_point when;
        FractionalSeconds used{};
        FractionalSeconds waited{};
    };

    struct SharingJob {
        Cgroup cgroup;
        QueuedJob slurm;
        std::optional<Counters> counters; ///< Only while it shares cores.
        ThreadDemand demand;
        double busy_cpus = 1;
    };

    void follow_jobs(const std::map<JobId, std::string>& cgroups);
    void measure(const Pool& pool, SharingJob& job, unsigned shared_cpus);
    [[nodiscard]] unsigned shared_weight(const Pool& pool, JobId id) const;
    void set_weights(const Pool& pool, const std::map<JobId, std::string>& job_cgroups);

    slurm::Slurmctld& m_slurmctld;
    std::map<JobId, SharingJob> m_jobs;
    std::map<JobId, unsigned> m_weights; ///< As last written.
    Extensions m_extensions;
};

} // namespace burro
