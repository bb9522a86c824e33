#include "burro/slurm_config/slurm_settings.hpp"

namespace burro::slurm_config {
namespace {

struct PartitionPlan {
    std::string name;
    Seconds default_time;
    Seconds max_time;
    Strings accounts;
    Strings qos;
    unsigned layers = 1;
    bool is_leftover = false; ///< It stays, closed to new jobs, only for those that it has.
};

/// Every key that matters is spelt out, so that nothing comes from the site's PartitionName=DEFAULT.
Settings partition(const Pool& pool, const PartitionPlan& plan, const EffectiveSettings& site, SlurmRelease release) {
    Settings line{{"PartitionName", plan.name},
                  {"Nodes", pool.machine.name},
                  {"State", plan.is_leftover ? "DRAIN" : "UP"},
                  {"Hidden", "NO"},
                  {release < SlurmRelease{26, 5} ? "ExclusiveUser" : "Exclusive", "NO"},
                  {"PriorityTier", "1"},
                  {"PriorityJobFactor", "1"},
                  {"OverSubscribe", "FORCE:" + std::to_string(plan.layers)},
                  {"MaxCPUsPerNode", std::to_string(pool.machine.cpus)},
                  {"DefaultTime", slurm_time(plan.default_time)},
                  {"MaxTime", slurm_time(plan.max_time)},
                  {"AllowAccounts", join(plan.accounts, ",")},
                  {"AllowQos", join(plan.qos, ",")}};
    if (const auto per_cpu = pool.default_memory_per_cpu()) {
        line.push_back({"DefMemPerCPU", std::to_string(per_cpu->mib())});
    }
    if (pool.uses_weights() || (pool.uses_gang() && pool.is_batch(plan.name))) {
        line.insert(line.end(), {{"QOS", pool.cores_qos()}, {"TRESBillingWeights", "CPU=1"}});
    }
    // There, a partition with PreemptMode=OFF shares no core. Among partitions of one tier nothing is preempted.
    if (site.preemption() == "partition_prio" && !pool.uses_gang()) {
        line.push_back({"PreemptMode", "REQUEUE"});
    }
    if (site.allocation_unit() == "CR_Socket") {
        line.push_back({"SelectTypeParameters", pool.policy.memory.enforce ? "CR_Core_Memory" : "CR_Core"});
    }
    return line;
}

std::vector<PartitionPlan> partitions_of(const Pool& pool, const Host& host) {
    const auto& batch = pool.policy.batch;
    const auto& interactive = pool.policy.interactive;
    const std::string members = pool.account(UserClass::member);
    const std::string external = pool.account(UserClass::external);
    const std::string external_qos = pool.batch_qos(UserClass::external);

    PartitionPlan main{batch.partition,
                       batch.default_time,
                       std::max(batch.long_time, pool.longest_personal_time()),
                       {members},
                       {pool.batch_qos(UserClass::member)}};
    main.qos.push_back(pool.has_external_users() ? external_qos : pool.long_qos());
    if (pool.has_external_users()) {
        main.accounts.push_back(external);
    }
    std::vector<PartitionPlan> plans{main};
    if (pool.uses_weights() || (pool.uses_gang() && host.partition_has_jobs(pool.external_partition()))) {
        plans.push_back({pool.external_partition(),
                         batch.default_time,
                         std::max(batch.max_time, pool.longest_personal_time()),
                         {external},
                         {external_qos},
                         1,
                         pool.uses_gang()});
    }
    const Strings open = pool.interactive_partitions();
    for (const auto& name : pool.partitions()) {
        if (contains(open, name) || (pool.is_interactive(name) && host.partition_has_jobs(name))) {
            plans.push_back({name,
                             interactive.default_time,
                             interactive.max_time,
                             {members},
                             {pool.interactive_qos()},
                             open == Strings{name} ? interactive.layers : 1,
                             !contains(open, name)});
        }
    }
    return plans;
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
    add("PreemptMode", !cluster.pools.empty() && cluster.pools.front().uses_gang(), [] { return "OFF"; });
    return line;
}

} // namespace

std::vector<Settings> partitions(const Cluster& cluster, const Host& host, const Settings& site) {
    const EffectiveSettings effective(site, host.slurm);
    std::vector<Settings> lines;
    for (const Pool& pool : cluster.pools) {
        for (const auto& plan : partitions_of(pool, host)) {
            lines.push_back(partition(pool, plan, effective, host.slurm));
        }
    }
    for (const Partition& partition : cluster.partitions) {
        lines.push_back(ordinary_partition(cluster, partition));
    }
    for (auto& line : lines) {
        line.insert(line.begin() + 2, {"Default", line.front().value == cluster.slurms_default() ? "YES" : "NO"});
    }
    return lines;
}

} // namespace burro::slurm_config
