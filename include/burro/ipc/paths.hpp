#pragma once

#include "burro/host/file.hpp"

// Where the parts of slurm-burro meet.
namespace burro::paths {

/// Unit tests put a folder of their own here.
inline Path& root() {
    static Path folder = "/";
    return folder;
}

/// The unit's RuntimeDirectory, which belongs to its user.
inline Path run_dir(std::string_view unit) {
    return root() / "run" / unit;
}
inline Path state_dir() {
    return root() / "var/lib/burro";
}

/// The applied policy. `burroctl apply` writes it and everyone may read it.
inline Path cluster_snapshot() {
    return state_dir() / "cluster.json";
}
/// Exists from `apply`'s first change to a file until Slurm's daemons have read it.
inline Path unfinished_apply() {
    return state_dir() / "unfinished";
}
/// On the controller: what `burro-guard` puts back if a template wipes it.
inline Path edits_record() {
    return state_dir() / "edits.json";
}
inline Path backup_dir() {
    return state_dir() / "backups";
}
/// Loads the SPANK plugin on this host. plugstack.conf, which hosts may share, includes the folder.
inline Path spank_config() {
    return state_dir() / "spank/burro.conf";
}

inline Path control_socket() {
    return run_dir("burrod-control") / "socket";
}
/// Belongs to SlurmUser.
inline Path control_dir() {
    return state_dir() / "control";
}
/// Who is enrolled, and as what. Only SlurmUser may read it.
inline Path roster_snapshot() {
    return control_dir() / "roster.json";
}
/// The limits that users last had in the site's own accounts.
inline Path site_limits() {
    return control_dir() / "site-limits.v1";
}
inline Path private_summaries() {
    return control_dir() / "summaries";
}
inline Path claims() {
    return control_dir() / "claims.v1";
}

inline Path node_socket() {
    return run_dir("burrod-node") / "socket";
}
/// Root's alone. It outlasts burrod, so a restart of the daemon loses nothing.
inline Path runs_dir() {
    return run_dir("burrod-node") / "runs";
}
inline Path spool_dir() {
    return state_dir() / "node";
}
inline Path extensions() {
    return state_dir() / "weights/extensions.v1";
}

inline Path machine_socket() {
    return run_dir("burro-machine") / "socket";
}
/// Only root may read it.
inline Path cards() {
    return run_dir("burro-machine") / "cards";
}
/// Tells the plugin and sinter of this host's reboot, once that has a reservation.
inline Path reboot_notice() {
    return run_dir("burro-machine") / "reboot";
}
inline Path quotas() {
    return state_dir() / "machine/quotas";
}

} // namespace burro::paths
