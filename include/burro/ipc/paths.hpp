#pragma once

// Where the parts of slurm-burro meet.
namespace burro::paths {

inline constexpr const char* state_dir = "/var/lib/burro";
/// The applied policy. `burroctl apply` writes it and everyone may read it.
inline constexpr const char* cluster_snapshot = "/var/lib/burro/cluster.json";
/// Belongs to SlurmUser.
inline constexpr const char* control_dir = "/var/lib/burro/control";
/// Who is enrolled, and as what. Only SlurmUser may read it.
inline constexpr const char* roster_snapshot = "/var/lib/burro/control/roster.json";
/// The limits that users last had in the site's own accounts.
inline constexpr const char* site_limits = "/var/lib/burro/control/site-limits.v1";
/// Exists from `apply`'s first change to a file until Slurm's daemons have read it.
inline constexpr const char* unfinished_apply = "/var/lib/burro/unfinished";
inline constexpr const char* backup_dir = "/var/lib/burro/backups";
inline constexpr const char* control_socket = "/run/burrod-control/socket";

} // namespace burro::paths
