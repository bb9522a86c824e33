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
    if (person.wish == Person::Wish::leave || (!is_enrolled(pool, person) && person.wish == Person::Wish::none)) {
        return std::nullopt;
    }
    if (person.uid == Uid::root || person.in_project || pool.policy.profile == Profile::public_machine) {
        return UserClass::member;
    }
    if (pool.has_external_users()) {
        return UserClass::external;
    }
    const bool added = person.wish == Person::Wish::admit || contains(person.accounts, pool.account(UserClass::member));
    return added ? std::optional(UserClass::member) : std::nullopt;
}

} // namespace

void EnrolmentChange::apply_to(Person& person) const {
    std::erase_if(person.accounts, [&](const std::string& account) { return contains(remove, account); });
    if (!add.empty()) {
        person.accounts.push_back(add);
    }
    if (!make_default.empty()) {
        person.default_account = make_default;
    }
}

void choose_people_to_settle(const Pool& pool, People& people) {
    const auto enrolled = [&](const auto& entry) { return is_enrolled(pool, entry.second); };
    if (std::ranges::any_of(people, enrolled)) {
        std::erase_if(people, std::not_fn(enrolled));
        return;
    }
    for (auto& [name, person] : people) {
        person.wish = Person::Wish::join;
    }
}

EnrolmentChange settle_enrolment(const Pool& pool, const Person& person) {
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

EnrolmentChange settle_common_account(const Cluster& cluster, const Person& person) {
    const std::string common = cluster.common_account();
    const auto is_pools = [&](const std::string& account) {
        return std::ranges::any_of(cluster.pools,
                                   [&](const Pool& pool) { return pool.class_of_account(account).has_value(); });
    };
    // Without partitions in the policy, nobody has said that the other nodes are open to all.
    const bool may_join = person.wish == Person::Wish::join && !cluster.partitions.empty();
    if (person.accounts.empty() && !may_join) {
        return {};
    }
    EnrolmentChange change{UserClass::member};
    const auto other = std::ranges::find_if_not(person.accounts, is_pools);
    change.add = other == person.accounts.end() ? common : "";
    if (person.default_account.empty() || is_pools(person.default_account)) {
        change.make_default = other == person.accounts.end() ? common : *other;
    }
    return change;
}

} // namespace burro
