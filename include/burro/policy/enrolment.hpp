#pragma once

#include "burro/policy/cluster.hpp"

// Which of our accounts a user should be in.
namespace burro {

/// What is known of one user.
struct Person {
    enum class Wish {
        none,
        join,  ///< The user's own request, which is not enough on a `project` machine.
        admit, ///< A head's request.
        leave,
    };

    std::string name;
    Uid uid{};
    bool in_project = false; ///< In one of its groups, or one of its heads.
    Wish wish = Wish::none;
    Strings accounts; ///< All on this cluster, the site's own too.
    std::string default_account;
    Strings accounts_with_jobs;
};

/// By name.
using People = std::map<std::string, Person>;

struct EnrolmentChange {
    std::optional<UserClass> user_class; ///< Nothing if the user has no place in the pool.
    std::string add;
    std::string make_default;
    Strings remove;

    [[nodiscard]] bool changes_accounts() const { return !add.empty() || !make_default.empty() || !remove.empty(); }
    void apply_to(Person& person) const;
};

/// Keeps those who are enrolled. While nobody is, all who have any account on the cluster ask to join.
void choose_people_to_settle(const Pool& pool, People& people);

/// An old account stays while it has jobs, and the site's own accounts and defaults are left alone.
EnrolmentChange settle_enrolment(const Pool& pool, const Person& person);

/// Those who have an account in a pool, or ask for one, get the cluster's common account as their default,
/// unless they have one of the site's. Everyone with any account counts as a member.
EnrolmentChange settle_common_account(const Cluster& cluster, const Person& person);

} // namespace burro
