#include "burro/setup/slurm_settings.hpp"

namespace burro::setup {
namespace {

struct PartitionPlan {
    std::string name;
    Seconds default_time;
    Seconds max_time;
    Strings accounts;
    Strings qos;
    unsigned layers = 1;
};

/// Every key that matters is spelt out, so that nothing comes from the site's PartitionName=DEFAULT.
Settings partition(const Pool& pool, const PartitionPlan& plan) {
    const bool is_lower = plan.name == pool.lower_partition();
    Settings line{{"PartitionName", plan.name},
                  {"Nodes", pool.machine.name},
                  {"State", is_lower && !pool.uses_weights() ? "DRAIN" : "UP"},
                  {"Hidden", "NO"},
                  {"ExclusiveUser", "NO"},
                  {"PriorityTier", pool.uses_weights() && !is_lower ? "2" : "1"},
                  {"OverSubscribe", "FORCE:" + std::to_string(plan.layers)},
                  {"MaxCPUsPerNode", std::to_string(pool.machine.cpus)},
                  {"DefaultTime", slurm_time(plan.default_time)},
                  {"MaxTime", slurm_time(plan.max_time)},
                  {"AllowAccounts", join(plan.accounts, ",")},
                  {"AllowQos", join(plan.qos, ",")}};
    if (const auto per_cpu = pool.default_memory_per_cpu()) {
        line.push_back({"DefMemPerCPU", std::to_string(per_cpu->mib())});
    }
    if (pool.uses_weights()) {
        line.push_back({"PreemptMode", "REQUEUE"});
    } else if (pool.uses_gang() && plan.name == pool.policy.batch.partition) {
        line.push_back({"QOS", pool.cores_qos()});
    }
    return line;
}

std::vector<Settings> partitions_of(const Pool& pool, const Host& host) {
    const auto& batch = pool.policy.batch;
    const auto& interactive = pool.policy.interactive;
    const std::string members = pool.account(UserClass::member);
    const std::string external = pool.account(UserClass::external);
    const std::string external_qos = pool.batch_qos(UserClass::external);

    PartitionPlan main{
        batch.partition, batch.default_time, batch.long_time, {members}, {pool.batch_qos(UserClass::member)}};
    main.qos.push_back(pool.has_external_users() ? external_qos : pool.long_qos());
    if (pool.has_external_users()) {
        main.accounts.push_back(external);
    }
    std::vector<Settings> lines{partition(pool, main)};
    // After a change to time slicing, the lower partition stays for as long as it has jobs.
    if (pool.uses_weights() ||
        (pool.uses_gang() && host.partition_has_jobs && host.partition_has_jobs(pool.lower_partition()))) {
        lines.push_back(
            partition(pool, {pool.lower_partition(), batch.default_time, batch.max_time, {external}, {external_qos}}));
    }
    const Strings names = pool.interactive_partitions();
    for (const auto& name : names) {
        lines.push_back(partition(pool, {name,
                                         interactive.default_time,
                                         interactive.max_time,
                                         {members},
                                         {pool.interactive_qos()},
                                         names.size() > 1 ? 1 : interactive.layers}));
    }
    return lines;
}

/// What the policy leaves out comes from the site's PartitionName=DEFAULT, or from Slurm.
Settings ordinary_partition(const Cluster& cluster, const Partition& partition) {
    const PartitionRules& rules = partition.rules;
    Settings line{{"PartitionName", rules.name},
                  {"Nodes", rules.nodes},
                  {"State", "UP"},
                  {"OverSubscribe", rules.whole_nodes ? "EXCLUSIVE" : "NO"}};
    const auto add = [&](const char* key, bool wanted, const auto& value) {
        if (wanted) {
            line.push_back({key, value()});
        }
    };
    add("DefaultTime", rules.default_time || rules.max_time,
        [&] { return slurm_time(rules.default_time ? *rules.default_time : *rules.max_time); });
    add("MaxTime", rules.max_time.has_value(), [&] { return slurm_time(*rules.max_time); });
    add("MaxNodes", rules.max_nodes.has_value(), [&] { return std::to_string(*rules.max_nodes); });
    add("DefMemPerCPU", cluster.policy.memory.enforce, [&] { return std::to_string(partition.memory_per_cpu.mib()); });
    add("AllowGroups", !rules.groups.empty(), [&] { return join(rules.groups, ","); });
    add("QOS", rules.needs_qos(), [&] { return cluster.qos_of(partition); });
    add("PreemptMode", !cluster.pools.empty() && cluster.pools.front().has_external_users(), [] { return "OFF"; });
    return line;
}

} // namespace

std::vector<Settings> partitions(const Cluster& cluster, const Host& host) {
    std::vector<Settings> lines;
    for (const Pool& pool : cluster.pools) {
        const auto more = partitions_of(pool, host);
        lines.insert(lines.end(), more.begin(), more.end());
    }
    for (const Partition& partition : cluster.partitions) {
        lines.push_back(ordinary_partition(cluster, partition));
    }
    for (auto& line : lines) {
        line.insert(line.begin() + 2, {"Default", line.front().value == cluster.slurms_default() ? "YES" : "NO"});
    }
    return lines;
}

} // namespace burro::setup
