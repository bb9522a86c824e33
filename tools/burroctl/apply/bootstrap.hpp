#pragma once

#include "burro/host/file.hpp"
#include "burro/slurm_config/node.hpp"

// For a host that has Slurm's packages and no working Slurm yet. What is made here is the site's own from then on:
// it carries no marks, and `revert` leaves it.
namespace burro {

/// A slurm.conf for this host alone, with accounting.
std::string first_slurm_conf(const slurm_config::Host& host);

/// What stands between a slurm.conf that asks for accounting on this host, and a Slurm that has it.
struct AccountingBootstrap {
    Path slurmdbd_conf;
    Path state_folder;
    std::string slurm_user;
    std::string cluster;
    bool is_node = false;

    [[nodiscard]] Strings in_words() const;
    /// Each step can be repeated, so after a failure the next `apply` takes it up again.
    void run() const;
};

/// Nothing if slurmdbd has been set up, here or elsewhere.
std::optional<AccountingBootstrap> plan_bootstrap(const Path& slurm_conf, const slurm_config::Settings& site,
                                                  bool is_node);

} // namespace burro
