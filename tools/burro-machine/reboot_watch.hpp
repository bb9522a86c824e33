#pragma once

#include "burro/host_limits/reboot.hpp"

namespace burro::host_limits {

/// Keeps a reservation around the scheduled reboot, and tells the admins of the jobs that it would kill.
class RebootWatch {
public:
    void operator()(const Pool& pool);

private:
    void warn_admins(const Pool& pool, const ScheduledShutdown& shutdown);

    std::optional<Timestamp> m_time; ///< Of the reboot that was last reserved for.
    Timestamp m_next_look;
    Timestamp m_next_warning;
    std::set<JobId> m_reported;
};

/// Requeues the node's jobs that allow it, and tells the owners of all.
void save_running_jobs(const Pool& pool);

} // namespace burro::host_limits
