#pragma once

#include "burro/measure/cgroup.hpp"
#include "burro/policy/weights.hpp"
#include "extensions.hpp"
#include "thread_demand.hpp"

#include <functional>

namespace burro {

/// Under weighted sharing: sets each job's CPU weight, and gives it back the time that sharing took.
class Weights {
public:
    using JobCgroups = std::function<std::map<JobId, Path>()>;

    explicit Weights(JobCgroups job_cgroups) : m_job_cgroups(std::move(job_cgroups)) {}

    /// Call it a few times a second, so that a new job has its weight at once.
    void tend(const Pool& pool);

private:
    struct Counters {
        std::chrono::steady_clock::time_point when;
        FractionalSeconds used{};
        FractionalSeconds waited{};
    };

    struct Job {
        Path folder;
        Cgroup cgroup;
        QueuedJob slurm;
        std::optional<Counters> counters; ///< Only while it shares cores.
        ThreadDemand demand;
        double busy_cpus = 1;
        unsigned weight = 0;
    };

    void follow_jobs();
    void measure(const Pool& pool, Job& job, unsigned shared_cpus);
    void set_weight(const Pool& pool, Job& job);

    JobCgroups m_job_cgroups;
    std::map<JobId, Job> m_jobs;
    Extensions m_extensions;
};

} // namespace burro
