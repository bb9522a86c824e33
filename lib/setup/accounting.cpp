#include "burro/setup/accounting.hpp"

#include "burro/base/error.hpp"
#include "burro/policy/priority.hpp"
#include "burro/setup/node.hpp"

#include <algorithm>

namespace burro::setup {
namespace {

/// Slurm divides by the cluster's highest QOS priority, so ours are large enough to be the highest.
Setting qos_priority(std::uint32_t rung) {
    return {"Priority", std::to_string(rung)};
}

std::string cpus(const Pool& pool) {
    return fmt::format("cpu={}", pool.machine.cpus);
}

Settings job_qos(std::uint32_t rung, Seconds max_time, const Settings& more = {}) {
    Settings settings{qos_priority(rung), {"MaxWall", slurm_time(max_time)}, {"Flags", "DenyOnLimit"}};
    settings.insert(settings.end(), more.begin(), more.end());
    return settings;
}

/// The resources that we limit through a field, each with its "=".
Strings resources_of(const std::string& field) {
    return field == "GrpTRES" ? Strings{"cpu=", "mem="} : field.ends_with("TRES") ? Strings{"gres/gpu="} : Strings{};
}

/// The order of a list, letter case and the unit of memory do not matter. Limits on resources that we
/// do not set are the admin's.
Strings canonical(const std::string& field, const std::string& value) {
    Strings items = split_list(lower(value));
    std::erase_if(items, [&](const std::string& item) {
        const bool foreign_limit =
            field.ends_with("TRES") && !contains(resources_of(field), item.substr(0, item.find('=') + 1));
        return foreign_limit || item == "0" || item == "cluster";
    });
    for (auto& item : items) {
        if (item.starts_with("mem=")) {
            item = "mem=" + slurm_size(parse_size(item.substr(4)));
        }
    }
    std::ranges::sort(items);
    return items;
}

std::string assignment(const std::string& field, const std::string& value, bool is_new) {
    if (field.ends_with("TRES") && !is_new) {
        // sacctmgr merges resources, so one that we no longer limit must be cleared by name.
        Strings items = split_list(value);
        for (const auto& name : resources_of(field)) {
            if (value.find(name) == std::string::npos) {
                items.push_back(name + "-1");
            }
        }
        return field + '=' + join(items, ",");
    }
    const char* unset = field == "PreemptMode" ? "cluster" : field == "Preempt" ? "" : field == "Priority" ? "0" : "-1";
    return field + '=' + (value.empty() ? unset : value);
}

/// The assignments for the fields that differ. `current` is null for something that does not exist yet.
Strings differences(const Strings& fields, const Settings* current, const Settings& wanted) {
    Strings result;
    for (const auto& field : fields) {
        const auto value = value_of(wanted, field);
        // burrod raises the threshold for moments, to let jobs overtake. The others are then the admin's to set.
        const bool is_ours = std::ranges::count(wanted, field, &Setting::key) > 0 ||
                             contains({"MaxWall", "GrpTRES", "Flags", "Preempt", "PreemptMode"}, field);
        if (!is_ours) {
            continue;
        }
        if (canonical(field, current == nullptr ? "" : value_of(*current, field)) != canonical(field, value)) {
            result.push_back(assignment(field, value, current == nullptr));
        }
    }
    return result;
}

void add_changes(std::vector<Strings>& calls, const std::string& kind, const Strings& fields, const Entities& current,
                 const Entities& wanted, const Strings& scope) {
    for (const auto& [name, settings] : wanted) {
        const auto found = std::ranges::find(current, name, &Entities::value_type::first);
        const bool exists = found != current.end();
        if (exists && value_of(found->second, "Description") != ownership_mark) {
            throw Error("the site already has a{} {} called '{}'; choose another `pool` in the policy",
                        kind == "qos" ? "" : "n", kind == "qos" ? "QOS" : kind, name);
        }
        const Strings changes = differences(fields, exists ? &found->second : nullptr, settings);
        if (exists && changes.empty()) {
            continue;
        }
        Strings& call = calls.emplace_back(Strings{exists ? "modify" : "add", kind, name});
        call.insert(call.end(), scope.begin(), scope.end());
        call.push_back(exists ? "set" : fmt::format("Description={}", ownership_mark));
        call.insert(call.end(), changes.begin(), changes.end());
    }
}

void add_pool(Accounting& wanted, const Pool& pool, std::size_t external_jobs) {
    const auto member = pool.batch_qos(UserClass::member);
    const Seconds member_time = pool.batch_time_limit(UserClass::member);
    Strings member_qos{member, pool.interactive_qos()};
    wanted.qos.emplace_back(pool.interactive_qos(),
                            job_qos(priority::interactive, pool.policy.interactive.max_time,
                                    {{"MinPrioThresh", std::to_string(priority::unreachable)}}));
    if (pool.has_external_users()) {
        const auto external = pool.batch_qos(UserClass::external);
        const auto memory =
            pool.policy.memory.enforce ? "mem=" + slurm_size(pool.memory_limit(UserClass::external)) : "";
        Settings for_external{{"GrpTRES", memory}, {"GrpSubmit", std::to_string(external_jobs)}};
        Settings for_members{{"GrpTRES", cpus(pool)}};
        if (pool.uses_gang()) {
            // Through the partition's QOS, an external job counts everyone's CPUs. Members count only each other's.
            wanted.qos.emplace_back(pool.cores_qos(), Settings{{"GrpTRES", cpus(pool)}});
            for_external.push_back({"PreemptMode", "suspend"});
            for_members.insert(for_members.end(), {{"Flags", "DenyOnLimit,OverPartQOS"}, {"Preempt", external}});
        }
        wanted.qos.emplace_back(external,
                                job_qos(priority::low, pool.batch_time_limit(UserClass::external), for_external));
        wanted.qos.emplace_back(member, job_qos(priority::normal, member_time, for_members));
        wanted.accounts.emplace_back(pool.account(UserClass::external),
                                     Settings{{"QOS", external}, {"DefaultQOS", external}});
    } else {
        wanted.qos.emplace_back(member, job_qos(priority::normal, member_time));
        wanted.qos.emplace_back(pool.long_qos(), job_qos(priority::low, pool.policy.batch.long_time));
        member_qos.push_back(pool.long_qos());
    }
    wanted.accounts.emplace_back(pool.account(UserClass::member),
                                 Settings{{"QOS", join(member_qos, ",")}, {"DefaultQOS", member}});
}

Settings partition_qos(const PartitionRules& rules) {
    return {{"Flags", "DenyOnLimit"},
            {"MinTRES", rules.gpu_required ? "gres/gpu=1" : ""},
            {"MaxTRES", rules.max_gpus ? fmt::format("gres/gpu={}", *rules.max_gpus) : ""},
            {"MaxJobsPU", rules.max_jobs_per_user ? std::to_string(*rules.max_jobs_per_user) : ""}};
}

} // namespace

const Strings& qos_fields() {
    static const Strings fields{"Priority",      "MaxWall", "GrpTRES", "Flags",     "Preempt",  "PreemptMode",
                                "MinPrioThresh", "MinTRES", "MaxTRES", "MaxJobsPU", "GrpSubmit"};
    return fields;
}

const Strings& account_fields() {
    static const Strings fields{"QOS", "DefaultQOS"};
    return fields;
}

Accounting design_accounting(const Cluster& cluster) {
    Accounting wanted;
    for (const Pool& pool : cluster.pools) {
        // With its table of jobs full, slurmctld would refuse members too.
        add_pool(wanted, pool,
                 std::max<std::size_t>(
                     cluster.policy.queue.max_jobs.value_or(slurms_job_count) / 2 / cluster.pools.size(), 1));
    }
    for (const Partition& partition : cluster.partitions) {
        if (partition.rules.needs_qos()) {
            wanted.qos.emplace_back(cluster.qos_of(partition), partition_qos(partition.rules));
        }
    }
    if (const auto account = cluster.common_account(); !account.empty()) {
        // With no QOS of its own, it has the cluster's.
        wanted.accounts.emplace_back(account, Settings{});
    }
    return wanted;
}

std::vector<Strings> accounting_changes(const Accounting& current, const Accounting& wanted,
                                        const std::string& cluster) {
    std::vector<Strings> calls;
    add_changes(calls, "qos", qos_fields(), current.qos, wanted.qos, {});
    add_changes(calls, "account", account_fields(), current.accounts, wanted.accounts, {"Cluster=" + cluster});
    return calls;
}

std::vector<Strings> take_gpu_limits(std::vector<Strings>& calls) {
    const auto limits_gpus = [](const std::string& word) { return word.find("TRES=gres/gpu=") != std::string::npos; };
    std::vector<Strings> later;
    for (auto& call : calls) {
        Strings limits{"modify", "qos", call.at(2), "set"};
        std::ranges::copy_if(call, std::back_inserter(limits), limits_gpus);
        if (std::erase_if(call, limits_gpus) > 0) {
            later.push_back(limits);
        }
    }
    std::erase_if(calls, [](const Strings& call) { return call.back() == "set"; });
    return later;
}

std::vector<Strings> accounting_undo(const Accounting& current, const Accounting& wanted, const std::string& cluster) {
    Accounting changed = wanted;
    Accounting original;
    for (const auto kind : {&Accounting::qos, &Accounting::accounts}) {
        for (auto& [name, settings] : changed.*kind) {
            settings.push_back({"Description", std::string(ownership_mark)});
            const auto found = std::ranges::find(current.*kind, name, &Entities::value_type::first);
            if (found != (current.*kind).end()) {
                (original.*kind).push_back(*found);
            }
        }
    }
    return accounting_changes(changed, original, cluster);
}

} // namespace burro::setup
