#pragma once

#include "burro/slurm_config/node.hpp"

// What a plan changes for jobs and users outside the pools. The admin must agree to each.
namespace burro::slurm_config {

/// Slurm's configuration at one time.
struct Configuration {
    const ConfFile& slurm_conf;
    EffectiveSettings settings;
    Settings cgroups;
    std::string mail_program;
    bool appends_reports = false;
    std::optional<Bytes> process_memory;
};

/// What slurmdbd knows. Each is asked only if it matters.
struct SiteRecords {
    std::function<Strings()> users_without_accounts; ///< Those who have had a job lately.
    std::function<Strings()> holders_of_limits;
};

/// In whole sentences, with the names of the partitions, nodes and users. `site` has nothing of ours.
Strings changes_outside(const Cluster& cluster, const Host& host, const ConfFile& site, const Configuration& before,
                        const Configuration& after, const SiteRecords& records);

} // namespace burro::slurm_config
