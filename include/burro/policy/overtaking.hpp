#pragma once

#include "burro/policy/queue.hpp"

// Slurm stops at the first job in line that cannot start, which keeps large jobs from starving. It also leaves
// cores idle behind a job that waits for something else. While a class's gate is open, Slurm goes on past
// that class's waiting jobs.
namespace burro {

struct Gates {
    bool members = false;
    bool external = false;

    bool operator==(const Gates&) const = default;
};

/// This file exists while the members' gate is open. The plugin then makes new external jobs wait for this long,
/// so that none slips through before it has been looked at.
inline std::string open_gate_marker(const Pool& pool) {
    return "/var/lib/burro/control/gate-open." + pool.policy.pool;
}
inline constexpr Seconds gate_deferral{5};

/// Opens gates only if a job would then start, and none of those that would start could delay a member's job.
Gates choose_gates(const Pool& pool, const Queue& queue, Timestamp now);

} // namespace burro
