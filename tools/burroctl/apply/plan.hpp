#pragma once

#include "bootstrap.hpp"
#include "burro/slurm_config/accounting.hpp"
#include "burro/slurm_config/impact.hpp"
#include "file_changes.hpp"
#include "policy_source.hpp"
#include "services.hpp"

namespace burro {

/// All that `apply` or `revert` would do, in the order in which it is done.
struct Plan {
    bool is_controller = true;
    bool needs_burrod = false;
    std::string node;    ///< This host's name in slurm.conf.
    std::string cluster; ///< Its name in slurmdbd.
    std::optional<AccountingBootstrap> bootstrap;
    Strings stop_services;
    slurm_config::AccountingChanges accounting;
    std::vector<FileChange> files;
    std::vector<FileChange> access; ///< Folders, with their access lists as setfacl takes them.
    Strings restart_services;       ///< Only along with a change of files.
    Strings start_services;
    Strings enrolments; ///< In words; burrod makes them.
    slurm_config::Reload reload = slurm_config::Reload::none;
    bool is_configless = false;
    // These two must wait until slurmctld has the new files.
    slurm_config::AccountingChanges gpu_limits;
    std::vector<Strings> removals; ///< Arguments of sacctmgr, which guards against removing what is in use.

    bool has_pools = false;
    Strings outside; ///< What changes outside the pools, to which the admin must agree.
    Strings conflicts;
    Strings notes;
    /// What the policy asks for and cannot have yet, each with what to do about it.
    std::vector<std::pair<std::string, std::string>> gaps;
    Strings obstacles; ///< Any of these stops the plan from being carried out.

    /// Every change in slurmdbd, as the arguments with which sacctmgr would make it.
    [[nodiscard]] std::vector<Strings> sacctmgr_calls() const;

    [[nodiscard]] bool changes_anything() const {
        return bootstrap || !stop_services.empty() || !accounting.empty() || !files.empty() || !access.empty() ||
               !start_services.empty() || !enrolments.empty() || reload != slurm_config::Reload::none ||
               !gpu_limits.empty() || !removals.empty();
    }
};

Plan plan_apply(const Path& policy_file);
Plan plan_revert();
/// What the admin must change in templates of Slurm's files, for `apply` to leave those alone.
std::string lines_for_templates(const Path& policy_file);

/// What the admin must agree to comes first, and the diffs last.
std::string describe(const Plan& plan, bool with_diffs);
std::string describe_as_json(const Plan& plan, bool with_diffs);

/// Backs up, changes and restarts. If that fails or is interrupted, it puts the files back and throws. `tell` gets the
/// progress.
void carry_out(const Plan& plan, const std::function<void(const std::string&)>& tell);

} // namespace burro
