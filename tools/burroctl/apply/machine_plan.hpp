#pragma once

#include "burro/policy/machine_rules.hpp"
#include "burro/slurm_config/conf_file.hpp"
#include "plan.hpp"

// The part of a plan that is not Slurm's. With no pool, each of these takes away what an earlier plan added.
namespace burro {

inline constexpr const char* machine_service = "burro-machine";

/// Why logins, reboots, quotas and cards cannot be looked after from this host. Empty if they can.
std::string why_machine_is_left_out(const Pool& pool);

/// Adds the files to `texts`, which already holds Slurm's, and all else to `plan`.
void plan_machine(const Pool* pool, slurm_config::FileTexts& texts, Plan& plan);

/// Takes away what the daemon made while it ran: reservations, quotas and red cards.
void release_machine();

/// The device files of Slurm's GPUs that logins may not open.
std::map<Path, Device> gpus_closed_to_logins(const Pool& pool, const slurm_config::ConfFile& gres_conf, Plan& plan);

/// systemd's and PAM's files, with nothing of ours in them.
slurm_config::FileTexts files_without_login_limits();

void plan_logins(const Pool* pool, slurm_config::FileTexts& texts, Plan& plan);

void plan_access(const Pool* pool, slurm_config::FileTexts& texts, Plan& plan);

void plan_expiry(const Pool* pool, slurm_config::FileTexts& texts, Plan& plan);

} // namespace burro
