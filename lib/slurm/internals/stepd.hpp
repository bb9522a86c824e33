#pragma once

#include "burro/base/ids.hpp"
#include "burro/host/file.hpp"

#include <string>
#include <vector>

namespace burro::slurm {

/// A job's steps on this host, reached through their own sockets, as root or SlurmUser.
/// slurmctld refuses both of these requests for a job that the gang scheduler has paused.
class LocalSteps {
public:
    LocalSteps(JobId job, std::string node);

    /// Writes to the job's standard error before it returns. False if the job has no step that has one.
    [[nodiscard]] bool tell(const std::string& message) const;

    /// Lets the processes run, without slurmctld knowing. Call it just before ending the job: Slurm sends
    /// a paused job SIGKILL with no SIGTERM first.
    void wake() const;

private:
    [[nodiscard]] Fd connect(std::uint32_t step) const;

    JobId m_job;
    std::string m_node;
    std::string m_spool;
    std::vector<std::uint32_t> m_steps;
};

} // namespace burro::slurm
