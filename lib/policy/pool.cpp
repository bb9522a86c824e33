#include "burro/policy/pool.hpp"

#include <algorithm>

namespace burro {
namespace {

Strings layer_names(const Policy::Interactive& interactive, unsigned layers) {
    Strings names{interactive.partition};
    for (unsigned layer = 2; layer <= layers; ++layer) {
        names.push_back(interactive.partition + std::to_string(layer));
    }
    return names;
}

} // namespace

unsigned total(const GpuCounts& gpus) {
    unsigned sum = 0;
    for (const auto& [model, count] : gpus) {
        sum += count;
    }
    return sum;
}

std::string Pool::account(UserClass user) const {
    if (policy.profile == Profile::public_machine) {
        return policy.pool + "-users";
    }
    return policy.pool + (user == UserClass::member ? "-members" : "-external");
}

std::optional<UserClass> Pool::class_of_account(std::string_view account) const {
    if (!account.starts_with(policy.pool)) {
        return std::nullopt;
    }
    account.remove_prefix(policy.pool.size());
    if (account == "-members" || account == "-users") {
        return UserClass::member;
    }
    return account == "-external" ? std::optional(UserClass::external) : std::nullopt;
}

std::string Pool::batch_qos(UserClass user) const {
    if (!has_external_users()) {
        return policy.pool + "-normal" + qos_suffix;
    }
    return policy.pool + (user == UserClass::member ? "-member" : "-external") + qos_suffix;
}

std::string Pool::batch_partition(UserClass user) const {
    return uses_weights() && user == UserClass::external ? external_partition() : policy.batch.partition;
}

Strings Pool::interactive_partitions() const {
    return layer_names(policy.interactive, has_gang_scheduler ? policy.interactive.layers : 1);
}

Strings Pool::partitions() const {
    Strings names = layer_names(policy.interactive, policy.interactive.layers);
    names.insert(names.end(), {policy.batch.partition, external_partition()});
    return names;
}

const std::string& Pool::shown_partition(std::string_view partition) const {
    return is_batch(partition) ? policy.batch.partition : policy.interactive.partition;
}

bool Pool::is_interactive(std::string_view partition) const {
    const std::string& first = policy.interactive.partition;
    return partition == first || (partition.starts_with(first) && (has_gang_scheduler || has_external_users()) &&
                                  contains(layer_names(policy.interactive, policy.interactive.layers), partition));
}

bool Pool::is_batch(std::string_view partition) const {
    return partition == policy.batch.partition ||
           (has_external_users() && partition.starts_with(policy.batch.partition) && partition == external_partition());
}

Seconds Pool::batch_time_limit(UserClass user) const {
    return has_external_users() && user == UserClass::member ? policy.batch.long_time : policy.batch.max_time;
}

PersonalLimits Pool::limits_of(Uid user, UserClass user_class, Timestamp at) const {
    const PersonalLimits& usual = user_class == UserClass::member ? policy.limits.member : policy.limits.external;
    const auto found = exceptions.find(user);
    if (found == exceptions.end() || at >= found->second.until.value_or(Timestamp::max())) {
        return usual;
    }
    PersonalLimits own = found->second;
    for (const auto limit : {&PersonalLimits::cpus, &PersonalLimits::gpus, &PersonalLimits::jobs}) {
        own.*limit = own.*limit ? own.*limit : usual.*limit;
    }
    return own;
}

Seconds Pool::longest_personal_time() const {
    Seconds longest{};
    for (const auto& [name, limits] : policy.users) {
        longest = std::max(longest, limits.max_time.value_or(longest));
    }
    return longest;
}

std::optional<Bytes> Pool::default_memory_per_cpu() const {
    if (!policy.memory.enforce) {
        return std::nullopt;
    }
    const auto share = machine.memory.mib() / (policy.interactive.layers + 1) / machine.cpus;
    return policy.memory.default_per_cpu.value_or(Bytes::from_mib(share));
}

Bytes Pool::memory_limit(UserClass user) const {
    if (user == UserClass::member) {
        return machine.memory;
    }
    // The small term keeps 29% of 100 MiB from becoming 28 through binary rounding.
    const double share = static_cast<double>(machine.memory.mib()) * policy.memory.external_share + 1e-6;
    return std::min(machine.memory,
                    policy.memory.external_total.value_or(Bytes::from_mib(static_cast<std::uint64_t>(share))));
}

} // namespace burro
