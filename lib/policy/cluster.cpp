#include "burro/policy/cluster.hpp"

#include <algorithm>

namespace burro {
namespace {

template <typename Item, typename Predicate>
const Item* first_of(const std::vector<Item>& items, const Predicate& matches) {
    const auto found = std::ranges::find_if(items, matches);
    return found == items.end() ? nullptr : &*found;
}

} // namespace

const Pool* Cluster::pool_on(std::string_view node) const {
    return first_of(pools, [&](const Pool& pool) { return pool.machine.name == node; });
}

const Pool* Cluster::pool_of_partition(std::string_view names) const {
    for (const auto name : split(names, ',')) {
        if (const Pool* found = first_of(pools, [&](const Pool& pool) { return pool.has_partition(trim(name)); })) {
            return found;
        }
    }
    return nullptr;
}

const Partition* Cluster::partition_named(std::string_view name) const {
    return first_of(partitions, [&](const Partition& partition) { return partition.rules.name == name; });
}

bool Cluster::is_pools_account(std::string_view account) const {
    return std::ranges::any_of(pools, [&](const Pool& pool) { return pool.class_of_account(account).has_value(); });
}

std::string Cluster::shown_partition(std::string_view names) const {
    const auto first = names.substr(0, names.find(','));
    const Pool* pool = pool_of_partition(first);
    return pool == nullptr ? std::string(names) : pool->shown_partition(first);
}

unsigned Cluster::external_job_limit() const {
    return std::max(max_jobs / 5 * 2 / static_cast<unsigned>(pools.size()), 1U);
}

const std::string& Cluster::slurms_default() const {
    return !default_partition.empty() || only_reports() ? default_partition
           : !partitions.empty()                        ? partitions.front().rules.name
                                                        : pools.at(0).policy.batch.partition;
}

Pool Cluster::rules_of_this_host() const {
    if (const Pool* pool = pool_on(here.node)) {
        return *pool;
    }
    Pool stand_in{policy, {.name = here.node}};
    stand_in.policy.is_pool = false;
    stand_in.policy.profile = Profile::public_machine;
    stand_in.policy.project = {};
    stand_in.policy.logins = {.cpu = {}, .limit_memory = false, .open_gpus = Strings{"all"}, .hint_after = {}};
    stand_in.policy.reboots.window.reset();
    stand_in.policy.cards = {.yellow_after = {}, .gpu_reminder = {}};
    return stand_in;
}

std::optional<unsigned> Cluster::control_port() const {
    const bool stands_alone = node_count == 1 && here.is_controller && !here.node.empty();
    return stands_alone ? policy.control.port : policy.control.port.value_or(usual_port);
}

bool Cluster::needs_accounts() const {
    return !pools.empty() || std::ranges::any_of(partitions, &PartitionRules::needs_qos, &Partition::rules);
}

std::string Cluster::common_account() const {
    return needs_accounts() && (!is_all_pools() || has_site_partitions) ? policy.pool + "-cluster" : "";
}

std::string Cluster::qos_of(const Partition& partition) const {
    return policy.pool + "-partition-" + lower(partition.rules.name) + qos_suffix;
}

std::vector<Policy> pool_policies(const Policy& policy) {
    if (!policy.is_pool) {
        return policy.pools;
    }
    Policy only = policy;
    only.partitions.clear();
    only.nodes.clear();
    return {only};
}

} // namespace burro
