#pragma once

#include "burro/policy/cluster.hpp"
#include "burro/slurm_config/site_settings.hpp"

// The nodes, as slurm.conf describes them.
namespace burro::slurm_config {

/// What we need to know of the host and of its Slurm.
struct Host {
    std::string name;
    SlurmRelease slurm;
    bool has_cgroups = false;
    bool has_pmix = false;
    bool has_sendmail = true;
    bool runs_slurmd = false;
    bool runs_slurmctld = false;
    std::string spank_plugin;
    std::string spank_config;
    std::string mail_program; ///< Empty if it is not installed.
    std::string qos_suffix;   ///< As in Cluster.
    std::function<std::optional<Uid>(const std::string&)> uid_of = [](const std::string&) { return std::nullopt; };
    std::function<bool(const std::string&)> partition_has_jobs = [](const std::string&) { return false; };
    std::function<bool(const std::string&)> node_has_jobs = [](const std::string&) { return false; };
};

struct ConfiguredNode {
    Machine machine;
    ConfLine* line = nullptr;
    Settings settings; ///< With those of NodeName=DEFAULT and the changes. Of a list of addresses, its own.
    Settings changes;  ///< An empty value takes the key away.
    GpuCounts added_gpus;

    /// 0 if it is not set.
    [[nodiscard]] std::uint64_t number(std::string_view key) const;
    [[nodiscard]] Strings features() const;
    void change(const Settings& more);
};

class NodeTable {
public:
    /// Throws Error on a line that Slurm would not take.
    explicit NodeTable(const ConfFile& slurm_conf);

    /// In slurm.conf's order.
    [[nodiscard]] std::vector<ConfiguredNode>& all() { return m_nodes; }
    /// Null if there is none.
    [[nodiscard]] ConfiguredNode* named(const std::string& name);
    /// The names in a list of nodes and NodeSets, or in "ALL". They need not exist.
    [[nodiscard]] Strings names_in(const std::string& list) const;
    /// The same as nodes. Throws Error if one does not exist.
    std::vector<ConfiguredNode*> listed(const std::string& list);

    /// The nodes of each partition of `slurm_conf`.
    [[nodiscard]] std::map<std::string, Strings> partitions_in(const ConfFile& slurm_conf) const;

    /// The name of the node that `host` is, or "".
    [[nodiscard]] std::string name_of(const Host& host) const;
    /// The node called `name`; without a name, the cluster's only node or else this host. Throws Error.
    ConfiguredNode& for_pool(const Host& host, std::string name);

    /// Puts the changes into the lines, splitting one whose nodes now differ.
    void rewrite_lines();

private:
    std::vector<ConfiguredNode> m_nodes;
    std::map<std::string, std::size_t> m_index;
    std::map<std::string, Strings> m_sets;
};

/// The node that a pool without a `node.name` would get. Throws Error.
ConfiguredNode find_node(const ConfFile& slurm_conf, const Host& host, const std::string& name);

} // namespace burro::slurm_config
