#pragma once

#include "burro/policy/pool.hpp"
#include "burro/setup/conf_file.hpp"

// The pool's node, as slurm.conf describes it.
namespace burro::setup {

/// What we need to know of the host and of its Slurm.
struct Host {
    std::string name;
    bool has_cgroups = false;
    bool has_pmix = false;
    std::string spank_plugin;
    std::string mail_program; ///< Empty if it is not installed.
    std::function<Strings(const std::string&)> expand_hosts;
    std::function<bool(const std::string&)> partition_has_jobs;
};

struct ConfiguredNode {
    Machine machine;
    ConfLine* line = nullptr;
    Settings settings; ///< With those of NodeName=DEFAULT.
    bool shares_line = false;
    bool alone_in_cluster = false;
    bool has_threads = false;
};

/// The node called `name`; without a name, the cluster's only node or else this host. Throws Error.
ConfiguredNode find_node(const ConfFile& slurm_conf, const Host& host, std::string name);

/// Gives the node what the policy says of it, and one schedulable CPU for each hardware thread.
/// Returns the result. Throws Error.
Machine adapt_node(ConfiguredNode& node, const Policy& policy);

} // namespace burro::setup
