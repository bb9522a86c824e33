#include "burro/slurm_config/accounting.hpp"

#include <algorithm>

#include <fmt/format.h>

// Slurm ignores a user's own limit of a kind that the job's QOS has too. So the QOS count CPUs as `billing`, and the
// external users' other limits are on their account.
namespace burro::slurm_config {
namespace {

/// Any of these that an admin added could lift a limit, kill jobs or change the order, so they are unset unless we set
/// them.
QosOrAccount qos(std::string name, Settings settings) {
    for (const char* key : {"MaxWall", "GrpTRES=cpu", "GrpTRES=mem", "GrpTRES=billing", "GrpSubmit", "MinPrioThresh",
                            "Flags", "Preempt", "PreemptMode"}) {
        if (std::ranges::count(settings, key, &Setting::key) == 0) {
            settings.push_back({key, ""});
        }
    }
    return {QosOrAccount::Kind::qos, std::move(name), std::move(settings)};
}

/// Slurm divides every QOS's priority by the highest, so where the site has weights ours are all 0.
QosOrAccount job_qos(const Cluster& cluster, std::string name, unsigned priority, Seconds max_time,
                     Settings settings = {}) {
    const Settings given = settings;
    const Settings usual{{"Priority", std::to_string(cluster.sets_priorities ? priority : 0)},
                         {"MaxWall", slurm_time(max_time)},
                         {"Flags", "DenyOnLimit"},
                         // The site's preemption ends no job in a pool.
                         {"PreemptExemptTime", "3650-00:00:00"}};
    std::ranges::copy_if(usual, std::back_inserter(settings),
                         [&](const Setting& each) { return value_of(given, each.key).empty(); });
    return qos(std::move(name), std::move(settings));
}

QosOrAccount account(std::string name, const Strings& qos_names, Settings settings = {}) {
    settings.insert(settings.begin(), {{"QOS", join(qos_names, ",")}, {"DefaultQOS", qos_names.front()}});
    return {QosOrAccount::Kind::account, std::move(name), std::move(settings)};
}

/// In place of the partition QOS's limit. A job that waits at a limit gets no reservation, so it must be out of reach.
const Settings uncounted{{"Flags", "DenyOnLimit,OverPartQOS"}, {"GrpTRES=billing", "1000000000"}};

QosOrAccount interactive_qos(const Cluster& cluster, const Pool& pool) {
    const unsigned cpus = pool.machine.cpus;
    Settings settings = pool.uses_weights() ? uncounted : Settings{};
    settings.push_back(
        {"MaxTRESPU=cpu", std::to_string(std::max(cpus, cpus * pool.policy.interactive.layers - (cpus + 1) / 2))});
    return job_qos(cluster, pool.interactive_qos(), 2, pool.policy.interactive.max_time, settings);
}

void add_open_project(QosAndAccounts& wanted, const Cluster& cluster, const Pool& pool) {
    const auto member = pool.batch_qos(UserClass::member);
    const auto external = pool.batch_qos(UserClass::external);
    const Setting all_cpus{"GrpTRES=billing", std::to_string(pool.machine.cpus)};
    // Through the partition's QOS, an external job counts everyone's CPUs.
    wanted.push_back(qos(pool.cores_qos(), {all_cpus}));
    wanted.push_back(job_qos(cluster, external, 0, pool.batch_time_limit(UserClass::external),
                             pool.uses_gang() ? Settings{{"PreemptMode", "suspend"}, {"PreemptExemptTime", "00:00:00"}}
                                              : Settings{}));
    // The gang scheduler's second row of cores is open to members too, so there they must count each other's.
    wanted.push_back(
        job_qos(cluster, member, 1, pool.batch_time_limit(UserClass::member),
                pool.uses_gang() ? Settings{uncounted.front(), all_cpus, {"Preempt", external}} : uncounted));
    wanted.push_back(
        account(pool.account(UserClass::external), {external},
                {{"GrpTRES=mem", pool.policy.memory.enforce ? slurm_size(pool.memory_limit(UserClass::external)) : ""},
                 {"GrpSubmit", std::to_string(cluster.external_job_limit())}}));
    wanted.push_back(account(pool.account(UserClass::member), {member, pool.interactive_qos()}));
}

void add_pool_of_one_class(QosAndAccounts& wanted, const Cluster& cluster, const Pool& pool) {
    const auto normal = pool.batch_qos(UserClass::member);
    wanted.push_back(job_qos(cluster, normal, 1, pool.batch_time_limit(UserClass::member)));
    wanted.push_back(job_qos(cluster, pool.long_qos(), 0, pool.policy.batch.long_time));
    wanted.push_back(account(pool.account(UserClass::member), {normal, pool.interactive_qos(), pool.long_qos()}));
}

/// A QOS's time limit would hide a user's own. So where the policy has such, the class's goes on its account.
void place_time_limits(QosAndAccounts& wanted, const Pool& pool) {
    for (auto& [kind, name, settings] : wanted) {
        const bool is_account = kind == QosOrAccount::Kind::account;
        if (const auto user = is_account ? pool.class_of_account(name) : std::nullopt) {
            settings.push_back({"MaxWall", pool.has_personal_times() ? slurm_time(pool.batch_time_limit(*user)) : ""});
        } else if (!is_account && pool.has_personal_times() &&
                   (name == pool.batch_qos(UserClass::member) || name == pool.batch_qos(UserClass::external))) {
            std::ranges::find(settings, "MaxWall", &Setting::key)->value.clear();
        }
    }
}

Settings partition_limits(const PartitionRules& rules) {
    const auto text = [](std::optional<unsigned> limit) { return limit ? std::to_string(*limit) : ""; };
    return {{"Flags", "DenyOnLimit"},
            {"MinTRES=gres/gpu", rules.gpu_required ? "1" : ""},
            {"MaxTRES=gres/gpu", text(rules.max_gpus)},
            {"MaxJobsPU", text(rules.max_jobs_per_user)}};
}

} // namespace

std::string qos_description(std::string_view cluster, std::string_view name) {
    return fmt::format("{} for {} as {}", ownership_mark, cluster, name);
}

QosAndAccounts design_accounting(const Cluster& cluster, std::string_view cluster_name) {
    QosAndAccounts wanted;
    for (const Pool& pool : cluster.pools) {
        wanted.push_back(interactive_qos(cluster, pool));
        (pool.has_external_users() ? add_open_project : add_pool_of_one_class)(wanted, cluster, pool);
        place_time_limits(wanted, pool);
    }
    for (const Partition& partition : cluster.partitions) {
        if (partition.rules.needs_qos()) {
            wanted.push_back(qos(cluster.qos_of(partition), partition_limits(partition.rules)));
        }
    }
    for (auto& [kind, name, settings] : wanted) {
        if (kind == QosOrAccount::Kind::qos) {
            settings.insert(settings.begin(), {"Description", qos_description(cluster_name, name)});
        }
    }
    if (const auto name = cluster.common_account(); !name.empty()) {
        // With no QOS of its own, it has the cluster's.
        wanted.push_back({QosOrAccount::Kind::account, name});
    }
    return wanted;
}

} // namespace burro::slurm_config
