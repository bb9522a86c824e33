#pragma once

#include "burro/policy/cluster.hpp"

// Which of our accounts a user should be in.
namespace burro {

/// What an admin has set on a user's own association, by names such as "MaxSubmitJobs" and "GrpTRES=1", where the
/// number is that of a resource in slurmdbd.
using UserLimits = std::map<std::string, std::uint64_t>;

/// What is known of one user.
struct Person {
    enum class Request {
        none,
        join,  ///< The user's own request, which is not enough on a `project` machine.
        admit, ///< A head's request.
        leave,
    };

    std::string name;
    Uid uid{};
    bool in_project = false; ///< In one of its groups, or one of its heads.
    Request request = Request::none;
    Strings accounts; ///< All on this cluster, the site's own too.
    std::string default_account;
    Strings accounts_with_jobs;
    std::map<std::string, UserLimits> limits; ///< By account.
};

/// By name.
using People = std::map<std::string, Person>;

struct EnrolmentChange {
    std::optional<UserClass> user_class; ///< Nothing if the user has no place in the pool.
    std::string add;
    std::string make_default;
    Strings remove;
    UserLimits limits; ///< Of the association that is added.

    [[nodiscard]] bool changes_accounts() const { return !add.empty() || !make_default.empty() || !remove.empty(); }
    void apply_to(Person& person) const;
};

/// Keeps those who are enrolled. While nobody is, all who have any account on the cluster ask to join.
void choose_people_to_reconcile(const Pool& pool, People& people);

/// An old account stays while it has jobs, and the site's own accounts and defaults are left alone.
EnrolmentChange enrolment_change(const Pool& pool, const Person& person);

/// Where the rest of the cluster is open to all, those who have an account in a pool, or ask for one, get the common
/// account as their default, unless they have one of the site's. Everyone with an account outside the pools counts as a
/// member.
EnrolmentChange common_account_change(const Cluster& cluster, const Person& person);

/// The limits that both have, each at the higher of the two values.
UserLimits loosest(UserLimits one, const UserLimits& other);

/// All limits of either, each at the lower of its values.
UserLimits tightest(UserLimits one, const UserLimits& other);
/// As an association holds them. `gpu_resource` is the number of gres/gpu in slurmdbd, if it has one.
UserLimits association_limits(const PersonalLimits& limits, std::optional<std::uint32_t> gpu_resource);
/// What holds for the user in all of the site's own accounts: of each limit, the loosest.
UserLimits site_limits(const Cluster& cluster, const Person& person);

/// The limits for a new association: those of the user's last one in that pool, or else the site's. Someone who has no
/// account of the site's brings those that all of their others have.
UserLimits limits_to_carry(const Cluster& cluster, const Person& person, const std::string& account);

/// `ours`, with each change that the site has made since it had `before`. A limit that it is first seen to have never
/// loosens one of ours.
UserLimits following(UserLimits ours, const UserLimits& before, const UserLimits& site);

} // namespace burro
