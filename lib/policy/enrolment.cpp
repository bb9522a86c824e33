#include "burro/policy/enrolment.hpp"

#include <algorithm>
#include <functional>

namespace burro {
namespace {

bool is_enrolled(const Pool& pool, const Person& person) {
    return std::ranges::any_of(person.accounts,
                               [&](const auto& account) { return pool.class_of_account(account).has_value(); });
}

std::optional<UserClass> class_for(const Pool& pool, const Person& person) {
    if (person.request == Person::Request::leave ||
        (!is_enrolled(pool, person) && person.request == Person::Request::none)) {
        return std::nullopt;
    }
    if (person.uid == Uid::root || person.in_project || pool.policy.profile == Profile::public_machine) {
        return UserClass::member;
    }
    if (pool.has_external_users()) {
        return UserClass::external;
    }
    const bool added =
        person.request == Person::Request::admit || contains(person.accounts, pool.account(UserClass::member));
    return added ? std::optional(UserClass::member) : std::nullopt;
}

/// Nothing if the user is in no such account.
template <typename Predicate>
std::optional<UserLimits> loosest_where(const Person& person, const Predicate& counts) {
    std::optional<UserLimits> result;
    for (const auto& [account, limits] : person.limits) {
        if (counts(account)) {
            result = result ? loosest(*result, limits) : limits;
        }
    }
    return result;
}

std::optional<UserLimits> limits_in_site_accounts(const Cluster& cluster, const Person& person) {
    const std::string common = cluster.policy.pool + "-cluster";
    auto limits = loosest_where(
        person, [&](const std::string& account) { return !cluster.is_pools_account(account) && account != common; });
    if (limits) {
        limits->erase("MaxWall"); // The pool has its own, and a longer one here would lift that.
    }
    return limits;
}

} // namespace

UserLimits loosest(UserLimits one, const UserLimits& other) {
    std::erase_if(one, [&](const auto& entry) { return !other.contains(entry.first); });
    for (auto& [name, limit] : one) {
        limit = std::max(limit, other.at(name));
    }
    return one;
}

UserLimits tightest(UserLimits one, const UserLimits& other) {
    for (const auto& [name, limit] : other) {
        auto& own = one.try_emplace(name, limit).first->second;
        own = std::min(own, limit);
    }
    return one;
}

UserLimits association_limits(const PersonalLimits& limits, std::optional<std::uint32_t> gpu_resource) {
    UserLimits result;
    if (limits.cpus) {
        result["GrpTRES=1"] = *limits.cpus;
    }
    if (limits.gpus && gpu_resource) {
        result["GrpTRES=" + std::to_string(*gpu_resource)] = *limits.gpus;
    }
    if (limits.jobs) {
        result["MaxJobs"] = *limits.jobs;
    }
    if (limits.max_time) {
        result["MaxWall"] = static_cast<std::uint64_t>(std::chrono::floor<Minutes>(*limits.max_time).count());
    }
    if (limits.blocked) {
        result["MaxJobs"] = result["MaxSubmitJobs"] = 0;
    }
    return result;
}

UserLimits site_limits(const Cluster& cluster, const Person& person) {
    return limits_in_site_accounts(cluster, person).value_or(UserLimits{});
}

UserLimits limits_to_carry(const Cluster& cluster, const Person& person, const std::string& account) {
    auto limits = loosest_where(person, [&](const std::string& other) {
        return std::ranges::any_of(cluster.pools, [&](const Pool& pool) {
            return pool.class_of_account(account) && pool.class_of_account(other);
        });
    });
    limits = limits ? limits : limits_in_site_accounts(cluster, person);
    return limits ? *limits : loosest_where(person, [](const std::string&) { return true; }).value_or(UserLimits{});
}

UserLimits following(UserLimits ours, const UserLimits& before, const UserLimits& site) {
    std::erase_if(ours, [&](const auto& entry) { return before.contains(entry.first) && !site.contains(entry.first); });
    for (const auto& [name, limit] : site) {
        const auto known = before.find(name);
        if (known == before.end()) {
            auto& own = ours.try_emplace(name, limit).first->second;
            own = std::min(own, limit);
        } else if (known->second != limit) {
            ours[name] = limit;
        }
    }
    return ours;
}

void EnrolmentChange::apply_to(Person& person) const {
    std::erase_if(person.accounts, [&](const std::string& account) { return contains(remove, account); });
    std::erase_if(person.limits, [&](const auto& entry) { return contains(remove, entry.first); });
    if (!add.empty()) {
        person.accounts.push_back(add);
        person.limits[add] = limits;
    }
    if (!make_default.empty()) {
        person.default_account = make_default;
    }
}

void choose_people_to_reconcile(const Pool& pool, People& people) {
    const auto enrolled = [&](const auto& entry) { return is_enrolled(pool, entry.second); };
    if (std::ranges::any_of(people, enrolled)) {
        std::erase_if(people, std::not_fn(enrolled));
        return;
    }
    for (auto& [name, person] : people) {
        person.request = Person::Request::join;
    }
}

EnrolmentChange enrolment_change(const Pool& pool, const Person& person) {
    EnrolmentChange change{class_for(pool, person)};
    Strings kept;
    if (change.user_class) {
        kept.push_back(pool.account(*change.user_class));
        change.add = contains(person.accounts, kept.front()) ? "" : kept.front();
    }
    for (const auto& account : person.accounts) {
        const bool stays =
            !pool.class_of_account(account) || contains(kept, account) || contains(person.accounts_with_jobs, account);
        (stays ? kept : change.remove).push_back(account);
    }
    const bool ours_to_set = person.default_account.empty() || pool.class_of_account(person.default_account);
    if (ours_to_set && !kept.empty() && kept.front() != person.default_account) {
        change.make_default = kept.front();
    }
    return change;
}

EnrolmentChange common_account_change(const Cluster& cluster, const Person& person) {
    const std::string common = cluster.common_account();
    const auto other =
        std::ranges::find_if(person.accounts, [&](const auto& account) { return !cluster.is_pools_account(account); });
    // A site that enforces accounts has chosen who may use its partitions, and a pool lets nobody else in.
    const bool is_open = cluster.has_site_partitions ? cluster.site_admits_anyone : !cluster.partitions.empty();
    if (other == person.accounts.end() &&
        (!is_open || (person.accounts.empty() && person.request != Person::Request::join))) {
        return {};
    }
    EnrolmentChange change{UserClass::member};
    change.add = other == person.accounts.end() ? common : "";
    if (person.default_account.empty() || cluster.is_pools_account(person.default_account)) {
        change.make_default = other == person.accounts.end() ? common : *other;
    }
    return change;
}

} // namespace burro
