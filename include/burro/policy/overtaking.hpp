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

/// Opens gates only if a job would then start, and none of those that would start could delay a member's job.
Gates choose_gates(const Pool& pool, const Queue& queue, Timestamp now);

} // namespace burro
