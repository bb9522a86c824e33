#include "burro/setup/accounting.hpp"

#include "burro/policy/priority.hpp"
#include "burro/setup/node.hpp"

#include <algorithm>

namespace burro::setup {
namespace {

/// Any of these that an admin added could lift a limit or kill jobs, so they are unset unless we set them.
Entity qos(std::string name, Settings settings) {
    for (const char* key : {"MaxWall", "GrpTRES=cpu", "GrpTRES=mem", "Flags", "Preempt", "PreemptMode"}) {
        if (std::ranges::count(settings, key, &Setting::key) == 0) {
            settings.push_back({key, ""});
        }
    }
    return {Entity::Kind::qos, std::move(name), std::move(settings)};
}

/// Slurm divides by the cluster's highest QOS priority, so our rungs are large enough to be the highest.
Entity job_qos(std::string name, std::uint32_t rung, Seconds max_time, const Settings& more = {}) {
    Settings settings{{"Priority", std::to_string(rung)}, {"MaxWall", slurm_time(max_time)}};
    if (value_of(more, "Flags").empty()) {
        settings.push_back({"Flags", "DenyOnLimit"});
    }
    settings.insert(settings.end(), more.begin(), more.end());
    return qos(std::move(name), std::move(settings));
}

Entity account(std::string name, const Strings& qos_names) {
    return {Entity::Kind::account, std::move(name), {{"QOS", join(qos_names, ",")}, {"DefaultQOS", qos_names.front()}}};
}

void add_open_project(Entities& wanted, const Pool& pool, std::size_t external_jobs) {
    const auto member = pool.batch_qos(UserClass::member);
    const auto external = pool.batch_qos(UserClass::external);
    const Setting all_cpus{"GrpTRES=cpu", std::to_string(pool.machine.cpus)};
    Settings for_external{
        {"GrpTRES=mem", pool.policy.memory.enforce ? slurm_size(pool.memory_limit(UserClass::external)) : ""},
        {"GrpSubmit", std::to_string(external_jobs)}};
    Settings for_members{all_cpus};
    if (pool.uses_gang()) {
        // Through the partition's QOS, an external job counts everyone's CPUs. Members count only each other's.
        wanted.push_back(qos(pool.cores_qos(), {all_cpus}));
        for_external.push_back({"PreemptMode", "suspend"});
        for_members.insert(for_members.end(), {{"Flags", "DenyOnLimit,OverPartQOS"}, {"Preempt", external}});
    }
    wanted.push_back(job_qos(external, priority::low, pool.batch_time_limit(UserClass::external), for_external));
    wanted.push_back(job_qos(member, priority::normal, pool.batch_time_limit(UserClass::member), for_members));
    wanted.push_back(account(pool.account(UserClass::external), {external}));
    wanted.push_back(account(pool.account(UserClass::member), {member, pool.interactive_qos()}));
}

void add_pool_of_one_class(Entities& wanted, const Pool& pool) {
    const auto normal = pool.batch_qos(UserClass::member);
    wanted.push_back(job_qos(normal, priority::normal, pool.batch_time_limit(UserClass::member)));
    wanted.push_back(job_qos(pool.long_qos(), priority::low, pool.policy.batch.long_time));
    wanted.push_back(account(pool.account(UserClass::member), {normal, pool.interactive_qos(), pool.long_qos()}));
}

Settings partition_limits(const PartitionRules& rules) {
    const auto text = [](std::optional<unsigned> limit) { return limit ? std::to_string(*limit) : ""; };
    return {{"Flags", "DenyOnLimit"},
            {"MinTRES=gres/gpu", rules.gpu_required ? "1" : ""},
            {"MaxTRES=gres/gpu", text(rules.max_gpus)},
            {"MaxJobsPU", text(rules.max_jobs_per_user)}};
}

} // namespace

Entities design_accounting(const Cluster& cluster) {
    Entities wanted;
    for (const Pool& pool : cluster.pools) {
        wanted.push_back(job_qos(pool.interactive_qos(), priority::interactive, pool.policy.interactive.max_time,
                                 {{"MinPrioThresh", std::to_string(priority::unreachable)}}));
        if (pool.has_external_users()) {
            // With its table of jobs full, slurmctld would refuse members too.
            const std::size_t for_external = cluster.policy.queue.max_jobs.value_or(slurms_job_count) / 2;
            add_open_project(wanted, pool, std::max<std::size_t>(for_external / cluster.pools.size(), 1));
        } else {
            add_pool_of_one_class(wanted, pool);
        }
    }
    for (const Partition& partition : cluster.partitions) {
        if (partition.rules.needs_qos()) {
            wanted.push_back(qos(cluster.qos_of(partition), partition_limits(partition.rules)));
        }
    }
    if (const auto name = cluster.common_account(); !name.empty()) {
        // With no QOS of its own, it has the cluster's.
        wanted.push_back({Entity::Kind::account, name});
    }
    return wanted;
}

} // namespace burro::setup
