#include "burro/policy/routing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace burro {
namespace {

using Objection = std::optional<std::string>;
using Takes = PartitionRules::Takes;

bool takes_kind(const PartitionRules& rules, bool interactive) {
    return rules.takes != (interactive ? Takes::batch : Takes::interactive);
}

bool suits(const Partition& partition, const JobRequest& request) {
    const bool wants_gpu = !gpus_of(request).gpus.empty();
    return takes_kind(partition.rules, request.has_no_script) &&
           (wants_gpu ? !partition.most_gpus.empty() : !partition.rules.gpu_required);
}

const Partition* first_that_suits(const Cluster& cluster, const JobRequest& request) {
    const auto found =
        std::ranges::find_if(cluster.partitions, [&](const Partition& each) { return suits(each, request); });
    return found == cluster.partitions.end() ? nullptr : &*found;
}

Objection check_kind(const Cluster& cluster, const PartitionRules& rules, const JobRequest& request) {
    if (takes_kind(rules, request.has_no_script)) {
        return std::nullopt;
    }
    const Partition* other = first_that_suits(cluster, request);
    return fmt::format("'{}' takes only {} jobs. {}.", rules.name, request.has_no_script ? "batch" : "interactive",
                       other != nullptr        ? "Use -p " + other->rules.name
                       : request.has_no_script ? "Use sbatch"
                                               : "Use sinter");
}

Objection check_gpus(const Partition& partition, const JobRequest& request) {
    const PartitionRules& rules = partition.rules;
    const unsigned gpus = total(gpus_of(request).gpus);
    if (rules.gpu_required && gpus == 0) {
        return fmt::format("'{}' is only for jobs that use a GPU. Add --gres=gpu:1.", rules.name);
    }
    if (gpus > rules.max_gpus.value_or(gpus)) {
        return fmt::format("a job in '{}' may use at most {}, and this one asks for {}. Use at most --gpus={}.",
                           rules.name, pluralise(*rules.max_gpus, "GPU"), gpus, *rules.max_gpus);
    }
    // Slurm gives such a job every GPU of its nodes, whatever it asks for.
    if (request.exclusive && !rules.whole_nodes && rules.max_gpus && total(partition.most_gpus) > *rules.max_gpus) {
        return fmt::format("--exclusive would take a node's GPUs, and a job in '{}' may use at most {}. Leave it out.",
                           rules.name, *rules.max_gpus);
    }
    return std::nullopt;
}

Objection check_nodes(const PartitionRules& rules, const JobRequest& request) {
    if (const unsigned nodes = request.nodes.value_or(1); nodes > rules.max_nodes.value_or(nodes)) {
        return fmt::format("a job in '{}' may use at most {}, and this one asks for {}. Use at most -N {}.", rules.name,
                           pluralise(*rules.max_nodes, "node"), nodes, *rules.max_nodes);
    }
    return std::nullopt;
}

Objection check_time(const PartitionRules& rules, const JobRequest& request) {
    const auto needed = request.time_min ? request.time_min : request.time_limit;
    if (rules.max_time && needed > *rules.max_time) {
        return too_long(fmt::format("a job in '{}'", rules.name), *rules.max_time, *needed) + '.';
    }
    return std::nullopt;
}

/// A job with several CPUs may well have several processes. The kernel holds the limit for each.
Objection check_process_memory(const Policy& policy, const JobRequest& request) {
    const auto limit = policy.memory.max_per_process;
    if (!limit || !request.memory || request.memory->size <= *limit) {
        return std::nullopt;
    }
    const bool is_per_cpu = request.memory->per == JobRequest::Memory::Per::cpu;
    const auto is_several = [](JobRequest::Count count) { return count > 1U; };
    if (!is_per_cpu && std::ranges::any_of(std::array{request.cpus, request.tasks, request.tasks_on_node,
                                                      request.cpus_per_task, request.cpus_per_gpu},
                                           is_several)) {
        return std::nullopt;
    }
    return fmt::format(
        "no process may use more than {0} of memory, and this job asks for {1} for one CPU. Use at most {2}={0}.",
        slurm_size(*limit), slurm_size(request.memory->size), is_per_cpu ? "--mem-per-cpu" : "--mem");
}

/// Only a hint, because the admin may have added nodes since.
std::string missing_hardware(const Partition& partition, const JobRequest& request) {
    const auto listed = [](const Strings& names) { return names.empty() ? "none" : join(names, ", "); };
    const std::string& name = partition.rules.name;
    for (const auto& [model, count] : gpus_of(request).gpus) {
        if (partition.most_gpus.empty()) {
            return fmt::format("the nodes of '{}' have no GPU.", name);
        }
        if (!model.empty() && !partition.most_gpus.contains(model)) {
            Strings models;
            for (const auto& entry : partition.most_gpus) {
                models.push_back(entry.first);
            }
            std::erase(models, "");
            return fmt::format("'{}' has no GPU of the model '{}' (its models: {}). --gres=gpu:1 takes any.", name,
                               printable(model), listed(models));
        }
    }
    const auto features = request.features.value_or("");
    const bool is_plain_list = features.find_first_of("|[(*") == std::string_view::npos;
    for (const auto& feature :
         split_list(is_plain_list ? features : "", features.find('&') == std::string_view::npos ? ',' : '&')) {
        if (!contains(partition.features, feature)) {
            return fmt::format("no node of '{}' has the feature '{}' (its features: {}).", name, printable(feature),
                               listed(partition.features));
        }
    }
    const std::uint64_t cpus = std::uint64_t{partition.most_cpus} *
                               std::min(partition.node_count, partition.rules.max_nodes.value_or(partition.node_count));
    if (!request.overcommit && request.cpus.value_or(1) > cpus) {
        return fmt::format("a job in '{}' can have at most {}. Use at most -n {}.", name, pluralise(cpus, "CPU"), cpus);
    }
    return "";
}

Decision place(const Cluster& cluster, const JobRequest& request) {
    const Strings names = split_list(request.partition.value_or(""));
    std::optional<Placement> placement;
    std::optional<unsigned> max_nodes;
    for (const auto& name : names) {
        const Partition* partition = cluster.partition_named(name);
        if (partition == nullptr) {
            continue;
        }
        const PartitionRules& rules = partition->rules;
        for (const auto& objection : {check_kind(cluster, rules, request), check_nodes(rules, request),
                                      check_gpus(*partition, request), check_time(rules, request)}) {
            if (objection) {
                return Refusal{*objection};
            }
        }
        if (rules.max_nodes && (!max_nodes || rules.max_nodes < max_nodes)) {
            max_nodes = rules.max_nodes;
        }
        placement = {std::string(*request.partition), names.size() == 1 ? missing_hardware(*partition, request) : "",
                     max_nodes};
    }
    return placement ? Decision(*placement) : NotOurs{};
}

/// A pool's account would open the rest of the cluster to all who enrol, and use up the pool's limits there.
Objection check_outside_pools(const Cluster& cluster, const JobRequest& request) {
    const std::string account = lower(request.account.value_or(""));
    for (const Pool& pool : cluster.pools) {
        if (pool.class_of_account(account)) {
            return fmt::format("the account '{}' is only for the partitions '{}' and '{}'. Leave out --account.",
                               account, pool.policy.batch.partition, pool.policy.interactive.partition);
        }
    }
    return std::nullopt;
}

Decision within_process_limit(const Cluster& cluster, const JobRequest& request, Decision decision) {
    const bool is_accepted = std::holds_alternative<Admission>(decision) || std::holds_alternative<Placement>(decision);
    const auto objection = is_accepted ? check_process_memory(cluster.policy, request) : std::nullopt;
    return objection ? Refusal{*objection} : std::move(decision);
}

} // namespace

const Pool* home_pool(const Cluster& cluster, const UserClassLookup& user_class_in) {
    const auto found = std::ranges::find(cluster.pools, UserClass::member, std::cref(user_class_in));
    return found == cluster.pools.end() ? nullptr : &*found;
}

std::string route(const Cluster& cluster, const UserClassLookup& user_class_in, const JobRequest& request) {
    if (!trim(request.partition.value_or("")).empty()) {
        return std::string(*request.partition);
    }
    if (const Pool* home = cluster.default_partition.empty() ? home_pool(cluster, user_class_in) : nullptr) {
        return home->policy.batch.partition;
    }
    const Partition* usual = cluster.partition_named(cluster.slurms_default());
    const Partition* other = usual == nullptr || suits(*usual, request) ? nullptr : first_that_suits(cluster, request);
    return other == nullptr ? cluster.slurms_default() : other->rules.name;
}

Decision judge_submission(const Cluster& cluster, const UserClassLookup& user_class_in, JobRequest request) {
    const std::string partition = route(cluster, user_class_in, request);
    request.partition = partition;
    const Pool* pool = cluster.pool_of_partition(partition);
    if (auto objection = pool == nullptr ? check_outside_pools(cluster, request) : std::nullopt) {
        return Refusal{std::move(*objection)};
    }
    return within_process_limit(cluster, request,
                                pool == nullptr ? place(cluster, request)
                                                : judge_submission(*pool, user_class_in(*pool), request));
}

Decision judge_update(const Cluster& cluster, const JobRequest& current, const JobRequest& change) {
    JobRequest next = merged(current, change);
    const Pool* pool = cluster.pool_of_partition(current.partition.value_or(""));
    pool = pool != nullptr ? pool : cluster.pool_of_partition(next.partition.value_or(""));
    // Only what changes is checked, because an admin may have granted the job more than the rules give.
    if (!change.memory) {
        next.memory.reset();
    }
    if (pool != nullptr) {
        return within_process_limit(cluster, next, judge_update(*pool, current, change));
    }
    if (auto objection = check_outside_pools(cluster, change)) {
        return Refusal{std::move(*objection)};
    }
    if (!change.partition && next.time_limit <= current.time_limit) {
        next.time_limit.reset();
    }
    next.time_min.reset();
    return within_process_limit(cluster, next, place(cluster, next));
}

} // namespace burro
