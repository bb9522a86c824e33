#include "burro/slurm_config/cluster_design.hpp"

#include "burro/base/error.hpp"
#include "burro/base/hosts.hpp"
#include "burro/slurm_config/controllers.hpp"
#include "burro/slurm_config/slurm_settings.hpp"
#include "node_changes.hpp"

#include <algorithm>
#include <set>

namespace burro::slurm_config {
namespace {

void check_fits(const Pool& pool) {
    if (pool.machine.cpus == 0) {
        throw Error("slurm.conf keeps every core of {} from jobs", pool.machine.name);
    }
    const auto per_cpu = pool.default_memory_per_cpu();
    if (per_cpu && per_cpu->mib() == 0) {
        throw Error(
            "slurm.conf gives {} only {} of memory; give the right size as `memory` under 'node:' in the policy",
            pool.machine.name, slurm_size(pool.machine.memory));
    }
    const Bytes limit = pool.memory_limit(pool.has_external_users() ? UserClass::external : UserClass::member);
    if (per_cpu && *per_cpu > limit) {
        throw Error("the default memory of one CPU, {}, is more than the {} that a job may have", slurm_size(*per_cpu),
                    slurm_size(limit));
    }
}

void find_controller(const Settings& site, const Host& host, Cluster& cluster) {
    const auto controllers = controllers_in(site);
    cluster.controller = controllers.empty() ? "" : controllers.front().address;
    if (const auto user = value_of(site, "SlurmUser"); !user.empty()) {
        cluster.slurm_user = user;
    }
    cluster.uses_auth_slurm = lower(value_of(site, "AuthType")).ends_with("slurm");
    // A lone path is the socket too.
    for (const auto& item : split_list(value_of(site, "AuthInfo"))) {
        if (item.starts_with("socket=") || item.starts_with('/')) {
            cluster.munge_socket = item.substr(item.starts_with('/') ? 0 : item.find('=') + 1);
        }
    }
    cluster.here.is_controller = controllers.empty() || is_controller(site, host.name) || host.runs_slurmctld;
    cluster.here.is_backup = is_controller(site, host.name) && !controllers.front().is(host.name);
}

/// SlurmctldPort is often a range, and often one that holds our usual port.
void choose_port(const Settings& site, Cluster& cluster) {
    const auto taken_by = [&](unsigned port) -> const char* {
        for (const char* key : {"SlurmctldPort", "SlurmdPort", "AccountingStoragePort", "SrunPortRange"}) {
            if (std::ranges::count(parse_cpu_list(value_of(site, key)), port) > 0) {
                return key;
            }
        }
        return nullptr;
    };
    if (const char* key = taken_by(cluster.policy.control.port.value_or(0))) {
        throw Error("the policy's control.port, {}, is in slurm.conf's {}; choose another",
                    *cluster.policy.control.port, key);
    }
    while (taken_by(cluster.usual_port) != nullptr) {
        ++cluster.usual_port;
    }
}

/// A node that slurm.conf does not name has registered itself, with `slurmd -Z`.
std::string own_node(const Host& host, const NodeTable& nodes, const Settings& site) {
    const std::string name = nodes.name_of(host);
    const bool is_dynamic =
        host.runs_slurmd && !value_of(site, "MaxNodeCount").empty() && nodes.name_of({.name = host.name}).empty();
    return is_dynamic ? host.name : name;
}

/// Nothing if the site's will do for the policy's arrays.
std::optional<unsigned> job_count(const Policy::QueueSize& queue, const EffectiveSettings& site) {
    constexpr unsigned arrays_at_once = 5;
    const unsigned needed = arrays_at_once * queue.max_array.value_or(0);
    return queue.max_jobs ? queue.max_jobs : needed > site.number("MaxJobCount") ? std::optional(needed) : std::nullopt;
}

void add_pool(const Policy& policy, const Host& host, const Settings& site, NodeTable& present, NodeTable& nodes,
              Cluster& cluster) {
    // On another host than the controller, "this host" would give each host a different pool.
    const bool is_on_controller = policy.node.name.empty() && !cluster.here.is_controller && nodes.all().size() > 1;
    ConfiguredNode& node =
        nodes.for_pool(is_on_controller ? Host{.name = controllers_in(site).front().name} : host, policy.node.name);
    if (const Pool* other = cluster.pool_on(node.machine.name)) {
        throw Error("the pools '{}' and '{}' both have the node {}", other->policy.pool, policy.pool,
                    node.machine.name);
    }
    // Only the controller changes it back, since a change of layout would kill the jobs.
    const ConfiguredNode* as_it_is = present.named(node.machine.name);
    if (node.number("ThreadsPerCore") > 1 && as_it_is != nullptr && as_it_is->number("ThreadsPerCore") == 1 &&
        (!cluster.here.is_controller || host.node_has_jobs(node.machine.name))) {
        declare_threads_as_sockets(node);
    }
    adapt_for_pool(node, policy);
    Pool& pool =
        cluster.pools.emplace_back(Pool{.policy = policy, .machine = node.machine, .qos_suffix = host.qos_suffix});
    for (const auto& [name, limits] : policy.users) {
        if (const auto uid = host.uid_of(name)) {
            pool.exceptions[*uid] = limits;
        }
    }
}

/// A key of PartitionName=DEFAULT, or else the global one.
std::optional<std::uint64_t> partition_default(const ConfFile& slurm_conf, const EffectiveSettings& site,
                                               const char* key) {
    auto value = site.number(key);
    for (const auto* line : slurm_conf.lines()) {
        if (line->starts_with("PartitionName") && equals_ignoring_case(line->settings.front().value, "DEFAULT")) {
            const auto own = parse_number<std::uint64_t>(value_of(line->settings, key));
            value = own > 0U ? own : value;
        }
    }
    return value;
}

/// Tells the pool how the site's Slurm gives out resources and orders jobs.
void fit_to_site(Pool& pool, const ConfFile& slurm_conf, const EffectiveSettings& site, const Cluster& cluster) {
    // Slurm counts memory on every node or on none.
    pool.policy.memory.enforce |= !cluster.is_all_pools() && site.counts_memory();
    pool.has_gang_scheduler = pool.uses_gang() || site.has_gang_scheduler();
    const std::uint64_t spread = cluster.sets_priorities ? fair_share_weight + age_weight : site.priority_spread();
    pool.priorities.is_fixed =
        !cluster.sets_priorities && (site.word("PriorityType") == "basic" || spread > PriorityScale::largest_spread);
    pool.priorities.spread = pool.priorities.is_fixed ? 0 : static_cast<std::uint32_t>(spread);

    Machine& machine = pool.machine;
    machine.one_task_per_core = site.lists("SelectTypeParameters", "cr_one_task_per_core");
    machine.counts_threads = site.allocation_unit() == "CR_CPU";
    if (const auto cpus = partition_default(slurm_conf, site, "DefCpuPerGPU")) {
        machine.default_cpus_per_gpu = static_cast<unsigned>(*cpus);
    }
    if (const auto mib = partition_default(slurm_conf, site, "DefMemPerGPU")) {
        machine.default_memory_per_gpu = Bytes::from_mib(*mib);
    }
    if (const auto mib = partition_default(slurm_conf, site, "MaxMemPerCPU")) {
        machine.max_memory_per_cpu = Bytes::from_mib(*mib);
    }
    check_fits(pool);
}

void describe_site(const ConfFile& slurm_conf, const EffectiveSettings& site, NodeTable& nodes, Cluster& cluster) {
    cluster.has_site_partitions = std::ranges::any_of(nodes.partitions_in(slurm_conf), [&](const auto& entry) {
        return cluster.pool_of_partition(entry.first) == nullptr && cluster.partition_named(entry.first) == nullptr;
    });
    cluster.site_admits_anyone = !site.enforces("associations");
    cluster.sets_priorities = cluster.is_all_pools() && site.priority_weights().empty() &&
                              !lower(value_of(slurm_conf.globals(), "PriorityType")).ends_with("basic");
    cluster.max_jobs = cluster.policy.queue.max_jobs.value_or(site.number("MaxJobCount").value_or(cluster.max_jobs));
    cluster.min_job_age = Seconds{site.number("MinJobAge").value_or(0)};
    std::map<unsigned, Strings> threaded;
    for (const auto& node : nodes.all()) {
        if (node.machine.threads_per_core > 1) {
            threaded[node.machine.threads_per_core].push_back(node.machine.name);
        }
    }
    for (const auto& [threads, names] : threaded) {
        cluster.threaded_nodes[threads] = compress_hosts(names);
    }
}

/// "all" leaves out the pools' nodes.
std::vector<ConfiguredNode*> nodes_of(PartitionRules& rules, NodeTable& nodes, const Cluster& cluster) {
    auto members = nodes.listed(rules.nodes);
    const auto is_in_pool = [&](const ConfiguredNode* node) { return cluster.pool_on(node->machine.name) != nullptr; };
    if (equals_ignoring_case(rules.nodes, "ALL")) {
        rules.nodes = "ALL";
        if (std::erase_if(members, is_in_pool) > 0) {
            std::ranges::sort(members); // slurm.conf's order
            Strings names;
            std::ranges::transform(members, std::back_inserter(names),
                                   [](const auto* node) { return node->machine.name; });
            rules.nodes = compress_hosts(names);
        }
    }
    if (const auto taken = std::ranges::find_if(members, is_in_pool); taken != members.end()) {
        throw Error("the partition '{}' has {}, which is a pool's node; its jobs would get round the pool's rules",
                    rules.name, (*taken)->machine.name);
    }
    if (members.empty()) {
        throw Error("the partition '{}' has no node", rules.name);
    }
    return members;
}

Partition partition_of(const PartitionRules& rules, const std::vector<ConfiguredNode*>& nodes, const Policy& policy) {
    Partition partition{.rules = rules, .node_count = static_cast<unsigned>(nodes.size())};
    std::set<std::string> features;
    const Machine* tightest = &nodes.front()->machine;
    const auto share = [](const Machine& machine) {
        return Bytes::from_mib(machine.memory.mib() / std::max(machine.cpus, 1U));
    };
    for (const auto* node : nodes) {
        partition.most_cpus = std::max(partition.most_cpus, node->machine.cpus);
        for (const auto& [model, count] : node->machine.gpus) {
            partition.most_gpus[model] = std::max(partition.most_gpus[model], count);
        }
        std::ranges::copy(node->features(), std::inserter(features, features.end()));
        tightest = share(node->machine) < share(*tightest) ? &node->machine : tightest;
    }
    partition.features.assign(features.begin(), features.end());
    // With this much, every node can run a job on each CPU.
    const Bytes even_share = std::min(share(*tightest), policy.memory.max_per_process.value_or(share(*tightest)));
    partition.memory_per_cpu = rules.default_memory_per_cpu.value_or(even_share);
    if (policy.memory.enforce && partition.memory_per_cpu.mib() == 0) {
        throw Error("slurm.conf gives {} only {} of memory; give it its RealMemory there", tightest->name,
                    slurm_size(tightest->memory));
    }
    if (rules.gpu_required && partition.most_gpus.empty()) {
        throw Error("the partition '{}' requires a GPU, and none of its nodes has one; give them `gpus` under 'nodes:'",
                    rules.name);
    }
    return partition;
}

/// A workstation's pool takes the default. In a cluster, the site's default stays.
std::string default_partition(const Policy& policy, const ConfFile& slurm_conf, const Cluster& cluster) {
    const std::string& chosen = policy.default_partition;
    const auto defines_it = [&](const ConfLine* line) {
        return line->starts_with("PartitionName") && line->settings.front().value == chosen;
    };
    if (!chosen.empty() && std::ranges::none_of(slurm_conf.lines(), defines_it) &&
        cluster.partition_named(chosen) == nullptr && cluster.pool_of_partition(chosen) == nullptr) {
        throw Error("the policy's default_partition is '{}', and neither it nor slurm.conf has such a partition",
                    chosen);
    }
    if (!chosen.empty() || (policy.is_pool && cluster.is_all_pools())) {
        return chosen;
    }
    const std::string sites_default = slurm_conf.default_partition();
    return cluster.pool_of_partition(sites_default) == nullptr ? sites_default : "";
}

} // namespace

Cluster::ThisHost place_of(const Host& host, const ConfFile& slurm_conf) {
    Cluster cluster{.here = {own_node(host, NodeTable(slurm_conf), slurm_conf.globals())}};
    find_controller(slurm_conf.globals(), host, cluster);
    return cluster.here;
}

Cluster design_cluster(const Policy& policy, const Host& host, const ConfFile& slurm_conf, const ConfFile& present,
                       NodeTable& nodes) {
    const Settings site = slurm_conf.globals();
    // Dynamic nodes may join at any time.
    const auto most_nodes = parse_number<unsigned>(value_of(site, "MaxNodeCount")).value_or(0);
    Cluster cluster{.policy = policy,
                    .node_count = std::max(static_cast<unsigned>(nodes.all().size()), most_nodes),
                    .qos_suffix = host.qos_suffix,
                    .here = {own_node(host, nodes, site)}};
    find_controller(site, host, cluster);
    choose_port(site, cluster);
    const EffectiveSettings effective(site, host.slurm);
    cluster.policy.queue.max_jobs = job_count(policy.queue, effective);
    for (const auto& rules : policy.nodes) {
        for (auto* node : nodes.listed(rules.nodes)) {
            add_hardware(*node, rules);
        }
    }
    NodeTable present_nodes(present);
    for (const auto& pool : pool_policies(policy)) {
        add_pool(pool, host, site, present_nodes, nodes, cluster);
    }
    std::set<ConfiguredNode*> ordinary_nodes;
    for (auto rules : policy.partitions) {
        const auto members = nodes_of(rules, nodes, cluster);
        cluster.partitions.push_back(partition_of(rules, members, policy));
        ordinary_nodes.insert(members.begin(), members.end());
    }
    weigh_by_plainness({ordinary_nodes.begin(), ordinary_nodes.end()});
    describe_site(slurm_conf, effective, nodes, cluster);
    for (Pool& pool : cluster.pools) {
        fit_to_site(pool, slurm_conf, effective, cluster);
    }
    cluster.default_partition = default_partition(policy, slurm_conf, cluster);
    return cluster;
}

} // namespace burro::slurm_config
