#pragma once

#include "burro/host/systemd.hpp"
#include "burro/ipc/paths.hpp"
#include "burro/policy/cluster.hpp"
#include "burro/policy/machine_rules.hpp"

// Reboots that logind has scheduled. A scheduled halt or power-off is treated alike.
namespace burro::host_limits {

/// On the controller, `burrod control` keeps a notice for each pool on another host.
Path reboot_notice_of(const Cluster& cluster, const Pool& pool);
void relay_reboots(const Cluster& cluster);

/// It never waits or throws.
std::optional<Reboot> published_reboot(const Path& notice_file = paths::reboot_notice());
void publish_reboot(const std::optional<Reboot>& reboot, const Path& notice_file = paths::reboot_notice());

/// The pool's next reboot, as slurmctld knows it. For any host.
std::optional<Reboot> reserved_reboot(const Pool& pool);

/// "Sat 2027-01-02 15:04", in the local zone.
std::string local_time(Timestamp time);

/// What to tell someone whose job the reboot holds up.
std::string explain_reboot(const Reboot& reboot, Timestamp at);

/// Our reservations in slurmctld, by name.
std::map<std::string, Reboot> reboot_reservations(const Pool& pool);
void delete_reservation(const std::string& name);

/// Leaves exactly one reservation around `time`, or none, with no moment between in which a job could start.
std::optional<Reboot> reserve_for_reboot(const Pool& pool, std::optional<Timestamp> time);

/// The running and suspended jobs on the pool's node, of every partition.
Queue jobs_on_node(const Pool& pool);

/// For each job that may still run at `time`, a line for the admin.
std::map<JobId, std::string> jobs_at_risk(const Pool& pool, Timestamp time);

} // namespace burro::host_limits
