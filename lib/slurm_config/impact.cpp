#include "burro/slurm_config/impact.hpp"

#include "burro/base/hosts.hpp"
#include "burro/slurm_config/node.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace burro::slurm_config {
namespace {

/// The settings of each NodeName or PartitionName line, by name.
std::map<std::string, Settings> records(const ConfFile& conf, std::string_view kind) {
    std::map<std::string, Settings> result;
    for (const auto* line : conf.lines()) {
        if (line->is_record() && line->settings.front().is(kind)) {
            result[line->settings.front().value] = line->settings;
        }
    }
    return result;
}

Strings changed_keys(const Settings& before, const Settings& after, const Strings& keys) {
    Strings changed;
    std::ranges::copy_if(keys, std::back_inserter(changed), [&](const std::string& key) {
        return !equals_ignoring_case(value_of(before, key), value_of(after, key));
    });
    return changed;
}

/// "jobs 3, 4", or nothing if no job matches.
template <typename Predicate>
std::optional<std::string> jobs_where(const Queue& queue, const Predicate& matches) {
    constexpr std::size_t most_named = 10;
    Strings ids;
    for (const auto& job : queue) {
        if (matches(job)) {
            ids.push_back(std::to_string(raw(job.id)));
        }
    }
    if (ids.empty()) {
        return std::nullopt;
    }
    return fmt::format("job{} {}", ids.size() == 1 ? "" : "s", some_of(ids, most_named));
}

/// What a running job's allocation is counted in.
Settings layout_of(const ConfiguredNode& node) {
    const std::string threads = value_of(node.settings, "ThreadsPerCore");
    return {{"ThreadsPerCore", threads.empty() ? "1" : threads}, {"Gres", std::to_string(total(node.machine.gpus))}};
}

bool ends_jobs_at_budget(const Settings& globals) {
    const Strings enforced = split_list(lower(value_of(globals, "AccountingStorageEnforce")));
    return (contains(enforced, "limits") || contains(enforced, "2")) && !contains(enforced, "safe") &&
           !contains(enforced, "all");
}

bool admits(const Settings& partition, const QueuedJob& job) {
    const auto allows = [&](const char* key, const std::string& value) {
        const Strings list = split_list(lower(value_of(partition, key)));
        return list.empty() || contains(list, "all") || contains(list, lower(value));
    };
    return allows("AllowAccounts", job.account) && allows("AllowQos", job.qos);
}

/// The kinds of limit that the job is over. A block is meant to keep jobs from starting, and is not among them.
Strings limits_passed(const Cluster& cluster, const QueuedJob& job, Timestamp now) {
    const Pool* pool = cluster.pool_of_partition(job.partition);
    const auto user = pool != nullptr ? pool->class_of_account(job.account) : std::nullopt;
    if (!user) {
        return {};
    }
    const PersonalLimits own = pool->limits_of(job.owner, *user, now);
    const Seconds time = pool->is_interactive(job.first_partition()) ? pool->policy.interactive.max_time
                         : job.qos == pool->long_qos()               ? pool->policy.batch.long_time
                                                       : own.max_time.value_or(pool->batch_time_limit(*user));
    Strings kinds;
    for (const auto& [kind, is_over] :
         {std::pair{"time", job.time_limit > time},
          {"memory", pool->policy.memory.enforce && job.memory > pool->memory_limit(*user)},
          {"CPUs", job.cpus > own.cpus.value_or(pool->machine.cpus)},
          {"GPUs", total(job.gpus) > own.gpus.value_or(total(pool->machine.gpus))}}) {
        if (is_over) {
            kinds.emplace_back(kind);
        }
    }
    return kinds;
}

} // namespace

Strings stranded_by_limits(const Cluster& before, const Cluster& after, const Queue& queue, Timestamp now) {
    Strings harm;
    for (const char* kind : {"time", "memory", "CPUs", "GPUs"}) {
        const auto jobs = jobs_where(queue, [&](const QueuedJob& job) {
            return job.state == JobState::pending && contains(limits_passed(after, job, now), kind) &&
                   !contains(limits_passed(before, job, now), kind);
        });
        if (jobs) {
            harm.push_back(fmt::format("Under the new limit on {}, the pending {} could never start. Let them start "
                                       "first, lower their request with `scontrol update job`, or cancel them.",
                                       kind, *jobs));
        }
    }
    return harm;
}

Reload reload_needed(const ConfFile& before, const ConfFile& after) {
    const Settings old_globals = before.globals();
    const Settings new_globals = after.globals();
    const Strings read_at_start{"SelectType",
                                "SelectTypeParameters",
                                "SchedulerType",
                                "PriorityType",
                                "PreemptType",
                                "ProctrackType",
                                "TaskPlugin",
                                "JobAcctGatherType",
                                "JobAcctGatherParams",
                                "GresTypes",
                                "AccountingStorageTRES",
                                "AccountingStorageEnforce",
                                "PrologFlags",
                                "MpiDefault",
                                "MaxJobCount"};
    if (!changed_keys(old_globals, new_globals, read_at_start).empty() ||
        records(before, "NodeName") != records(after, "NodeName")) {
        return Reload::restart;
    }
    return old_globals == new_globals && records(before, "PartitionName") == records(after, "PartitionName")
               ? Reload::none
               : Reload::reconfigure;
}

Strings harm_to_jobs(const ConfFile& before, const ConfFile& after, const Queue& queue, const Accounts& accounts) {
    const Settings old_globals = before.globals();
    const Settings new_globals = after.globals();
    Strings harm;

    const auto note_killed = [&](const Strings& changes, const auto& is_affected) {
        const auto jobs =
            jobs_where(queue, [&](const QueuedJob& job) { return job.state != JobState::pending && is_affected(job); });
        if (jobs && !changes.empty()) {
            harm.push_back(
                fmt::format("Changing {} would kill {}. Drain the nodes with `scontrol update`, and apply once "
                            "nothing runs there.",
                            join(changes, " and "), *jobs));
        }
    };
    note_killed(changed_keys(old_globals, new_globals, {"SelectType", "ProctrackType", "JobAcctGatherType"}),
                [](const QueuedJob&) { return true; });

    NodeTable old_nodes(before);
    NodeTable new_nodes(after);
    std::map<std::string, Strings> nodes_by_key;
    std::set<std::string> changed_nodes;
    for (const auto& node : new_nodes.all()) {
        const auto* old_node = old_nodes.named(node.machine.name);
        for (const auto& key : changed_keys(layout_of(old_node == nullptr ? node : *old_node), layout_of(node),
                                            {"ThreadsPerCore", "Gres"})) {
            nodes_by_key[key].push_back(node.machine.name);
            changed_nodes.insert(node.machine.name);
        }
    }
    Strings node_changes;
    for (const auto& [key, names] : nodes_by_key) {
        node_changes.push_back(fmt::format("{} of {}", key, compress_hosts(names)));
    }
    note_killed(node_changes, [&](const QueuedJob& job) {
        return std::ranges::any_of(expand_hosts(job.nodes),
                                   [&](const auto& name) { return changed_nodes.contains(name); });
    });

    const auto old_partitions = records(before, "PartitionName");
    const auto new_partitions = records(after, "PartitionName");
    const auto stranded = jobs_where(queue, [&](const QueuedJob& job) {
        return std::ranges::any_of(split_list(job.partition), [&](const std::string& name) {
            const auto old_one = old_partitions.find(name);
            const auto new_one = new_partitions.find(name);
            // One that was made with `scontrol create` is in neither, and goes at the reload.
            return new_one == new_partitions.end() ||
                   (old_one != old_partitions.end() && admits(old_one->second, job) && !admits(new_one->second, job));
        });
    });
    if (stranded) {
        harm.push_back(
            fmt::format("The partition of {} would be gone, or closed to their account or QOS. Let them "
                        "finish, or cancel them; a change of profile needs an empty queue. If the partition is one of "
                        "yours, put it in slurm.conf, or give the policy's partitions other names.",
                        *stranded));
    }

    if (!changed_keys(old_globals, new_globals, {"AccountingStorageEnforce"}).empty()) {
        if (const auto strangers = jobs_where(queue, std::not_fn(accounts.has_association))) {
            harm.push_back(fmt::format("Once accounts are enforced, Slurm would drop {}, whose owners have none. Let "
                                       "them finish, or add the owners with `sacctmgr add user`.",
                                       *strangers));
        }
    }
    const auto started = jobs_where(queue, [](const QueuedJob& job) { return job.state != JobState::pending; });
    if (started && !accounts.budgets.empty() && !ends_jobs_at_budget(old_globals) && ends_jobs_at_budget(new_globals)) {
        harm.push_back(fmt::format("Once limits are enforced, GrpTRESMins, GrpWall or MaxTRESMins of {} could kill {}. "
                                   "Let them finish, clear those limits, or add `safe` to AccountingStorageEnforce.",
                                   join(accounts.budgets, ", "), *started));
    }
    return harm;
}

} // namespace burro::slurm_config
