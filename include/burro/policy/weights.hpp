#pragma once

#include "burro/policy/queue.hpp"

// The arithmetic of weighted sharing.
namespace burro {

/// What a job's cgroup did in a short time.
struct CpuActivity {
    FractionalSeconds span{};
    FractionalSeconds used{}; ///< CPU time.
    FractionalSeconds
        waited{}; ///< The kernel's "full" pressure: waiting for other cgroups, averaged over the busy CPUs.
    /// CPU time that its long-lived threads were ready to use. Pressure alone tells where the kernel put them: it
    /// stacks a light job's threads on one CPU, and moves them about.
    FractionalSeconds wanted{};
};

/// How many CPUs the job had work for, from 1 to `cpus`.
double busy_cpus(const CpuActivity& activity, unsigned cpus);

/// The kernel spreads a cgroup's cpu.weight over the CPUs on which it has work, so it grows with those.
unsigned cpu_weight(const Pool& pool, UserClass user, double busy_cpus);

/// What the job's slowest thread lost, with `shared` of its `cpus` also given to other jobs.
FractionalSeconds time_lost(const CpuActivity& activity, unsigned cpus, unsigned shared);

/// How much to add now to the limit of a job that has lost `lost` in all and was given `granted` so far.
/// It never reaches into a reservation, nor past the policy's bound.
Minutes extension_due(const Pool& pool, const QueuedJob& job, FractionalSeconds lost, Minutes granted,
                      const std::vector<Reservation>& reservations);

} // namespace burro
