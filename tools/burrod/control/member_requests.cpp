#include "member_requests.hpp"

#include "burro/base/error.hpp"
#include "burro/host/users.hpp"
#include "burro/policy/admission.hpp"

#include <algorithm>

namespace burro {
namespace {

std::string name_of(Uid uid) {
    const auto user = find_user(uid);
    if (!user) {
        throw Error("the name service knows no user with uid {}", raw(uid));
    }
    return user->name;
}

std::vector<const Pool*> pools_headed_by(const Cluster& cluster, Uid caller, std::string_view action) {
    if (cluster.pools.empty()) {
        throw Error("this cluster has no pool, and so no members");
    }
    std::vector<const Pool*> pools;
    Strings heads;
    for (const Pool& pool : cluster.pools) {
        std::ranges::copy(pool.policy.project.heads, std::back_inserter(heads));
        if (caller == Uid::root || std::ranges::any_of(pool.policy.project.heads, [&](const auto& head) {
                return find_user(head).value_or(User{}).uid == caller;
            })) {
            pools.push_back(&pool);
        }
    }
    if (pools.empty()) {
        throw Error("only root{} may {}", heads.empty() ? "" : " and the project's heads (" + join(heads, ", ") + ")",
                    action);
    }
    return pools;
}

} // namespace

std::string enrol(Membership& membership, const Cluster& cluster, Uid caller) {
    const std::string name = membership.classes_of(caller).empty() ? name_of(caller) : membership.name_of(caller);
    if (!cluster.needs_accounts()) {
        return fmt::format("{} needs no account here, and may submit jobs now.", name);
    }
    Strings lines;
    const auto tell = [&](const EnrolmentChange& change, std::string_view user_class_in, const std::string& account) {
        lines.push_back(fmt::format("{} is {} enrolled{}, in the account {}.", name,
                                    change.add.empty() ? "already" : "now", user_class_in, account));
    };
    const auto outcomes = membership.join_all(cluster, name);
    for (std::size_t i = 0; i < cluster.pools.size(); ++i) {
        const Pool& pool = cluster.pools[i];
        if (const auto& change = outcomes.at(i).change; change.user_class) {
            const char* user_class_in = !pool.has_external_users()               ? ""
                                        : change.user_class == UserClass::member ? " as a member of the project"
                                                                                 : " as an external user";
            tell(change, user_class_in, pool.account(*change.user_class));
        }
    }
    const bool is_in_no_pool = lines.empty() && !cluster.pools.empty();
    if (!cluster.common_account().empty()) {
        const auto& change = outcomes.back().change;
        if (!change.add.empty()) {
            tell(change, "", change.add);
        } else if (change.user_class && lines.empty()) {
            lines.push_back(fmt::format("{} is already enrolled.", name));
        }
    }
    if (lines.empty()) {
        throw Error("you have no Slurm account here. {}", how_to_enrol(cluster.pools.at(0).policy));
    }
    if (is_in_no_pool && cluster.is_all_pools()) {
        lines.push_back(how_to_enrol(cluster.pools.front().policy));
    }
    return join(lines, "\n");
}

std::string change_member(Membership& membership, const Cluster& cluster, Uid caller, const std::string& who,
                          bool add) {
    if (!add && caller == Uid::root && who.find('/') == std::string::npos && !find_user(who) &&
        membership.remove_deleted_user(cluster, who, "as root asked")) {
        return fmt::format("{} has no Unix account any more, and now has no Slurm account in the pools.", who);
    }
    if (cluster.policy.profile == Profile::open_project) {
        throw Error("Unix groups decide who is a member here{}. Change the group; Slurm follows within a minute. To "
                    "keep a user out, block them under `users:` in the policy.",
                    cluster.pools.size() == 1 ? " (" + join(cluster.pools.front().policy.project.groups, ", ") + ")"
                                              : "");
    }
    if (cluster.policy.profile == Profile::public_machine) {
        throw Error("this is a public machine, which has no members. Anyone gets an account by running `slurm_addme`.");
    }
    auto pools = pools_headed_by(cluster, caller, "add or remove members");
    std::string name = who.substr(who.find('/') + 1);
    const std::string example = pools.front()->policy.pool + '/' + printable(name);
    std::erase_if(pools, [&](const Pool* pool) { return name != who && who != pool->policy.pool + '/' + name; });
    if (pools.size() != 1) {
        throw Error("name one of your pools before the user, as in {}", example);
    }
    if (const auto user = find_user(name); user && !membership.classes_of(user->uid).empty()) {
        name = membership.name_of(user->uid);
    }
    const auto [change, has_jobs] = membership.reconcile_user(
        cluster, *pools.front(), name, add ? Person::Request::admit : Person::Request::leave, user_name(caller));
    if (add) {
        if (!cluster.common_account().empty()) {
            membership.reconcile_user(cluster, name, Person::Request::none, user_name(caller));
        }
        return fmt::format("{} is {} a member.", name, change.add.empty() ? "already" : "now");
    }
    if (has_jobs) {
        throw Error("{0} still has jobs, which would be lost. Try again when they have ended or were cancelled "
                    "(`squeue -u {0}`).",
                    name);
    }
    return fmt::format("{} is {} a member.", name, change.remove.empty() ? "not" : "no longer");
}

std::map<std::string, UserClass> list_users(const Membership& membership, const Cluster& cluster, Uid caller) {
    std::map<std::string, UserClass> users;
    for (const Pool* pool : pools_headed_by(cluster, caller, "list the users")) {
        const std::string prefix = cluster.pools.size() > 1 ? pool->policy.pool + '/' : "";
        for (const auto& [uid, user_class] : membership.roster(pool->policy.pool)) {
            users[prefix + membership.name_of(uid)] = user_class;
        }
    }
    return users;
}

} // namespace burro
