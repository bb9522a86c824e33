#pragma once

#include "burro/policy/cluster.hpp"
#include "burro/policy/queue.hpp"
#include "burro/slurm_config/conf_file.hpp"

// What a change of Slurm's configuration does to the daemons and to the jobs that they hold.
namespace burro::slurm_config {

enum class Reload { none, reconfigure, restart };

Reload reload_needed(const ConfFile& before, const ConfFile& after);

/// What slurmdbd holds that bears on the jobs.
struct Accounts {
    std::function<bool(const QueuedJob&)> has_association; ///< Whether the owner is in the job's account.
    Strings budgets;                                       ///< QOS and accounts with a limit on time used.
};

/// Each way in which a job in the queue would be killed or never start, with what to do about it.
Strings harm_to_jobs(const ConfFile& before, const ConfFile& after, const Queue& queue, const Accounts& accounts);

/// The pending jobs that are within the pools' limits now and would not be, and so would never start.
Strings stranded_by_limits(const Cluster& before, const Cluster& after, const Queue& queue, Timestamp now);

} // namespace burro::slurm_config
