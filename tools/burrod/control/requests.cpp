#include "requests.hpp"

#include "burro/host/control_client.hpp"
#include "burro/host/published.hpp"
#include "burro/host/users.hpp"
#include "burro/policy/admission.hpp"

namespace burro {
namespace {

std::string name_of(Uid uid) {
    const auto user = find_user(uid);
    if (!user) {
        throw Error("the name service knows no user with uid {}", raw(uid));
    }
    return user->name;
}

std::string_view word_for(UserClass user) {
    return user == UserClass::member ? control::is_member : control::is_external;
}

std::string enrol(Membership& membership, const Pool& pool, Uid caller) {
    const std::string name = name_of(caller);
    const auto change = membership.settle(pool, name, Person::Wish::join).change;
    if (!change.user_class) {
        throw Error("you have no Slurm account here. {}", how_to_enrol(pool.policy));
    }
    const char* standing = !pool.has_external_users()               ? ""
                           : change.user_class == UserClass::member ? " as a member of the project"
                                                                    : " as an external user";
    return fmt::format("{} is {} enrolled{}, in the account {}.", name, change.add.empty() ? "already" : "now",
                       standing, pool.account(*change.user_class));
}

void require_head(const Pool& pool, Uid caller, std::string_view action) {
    const Strings& heads = pool.policy.project.heads;
    if (caller != Uid::root && !contains(heads, name_of(caller))) {
        throw Error("only root{} may {}", heads.empty() ? "" : " and the project's heads (" + join(heads, ", ") + ")",
                    action);
    }
}

std::string change_member(Membership& membership, const Pool& pool, Uid caller, const std::string& name, bool add) {
    if (pool.policy.profile == Profile::open_project) {
        throw Error("Unix groups decide who is a member here ({}). Change the group; Slurm follows within a minute.",
                    join(pool.policy.project.groups, ", "));
    }
    if (pool.policy.profile == Profile::public_machine) {
        throw Error("this is a public machine, which has no members. Anyone gets an account by running `slurm_addme`.");
    }
    require_head(pool, caller, "add or remove members");
    const auto [change, has_jobs] = membership.settle(pool, name, add ? Person::Wish::admit : Person::Wish::leave);
    if (add) {
        return fmt::format("{} is {} a member.", name, change.add.empty() ? "already" : "now");
    }
    if (has_jobs) {
        throw Error("{0} still has jobs, which would be lost. Try again when they have ended or were cancelled "
                    "(`squeue -u {0}`).",
                    name);
    }
    return fmt::format("{} is {} a member.", name, change.remove.empty() ? "not" : "no longer");
}

std::string list_users(const Membership& membership) {
    std::string lines;
    for (const auto& [uid, user_class] : membership.roster()) {
        const auto user = find_user(uid);
        lines += fmt::format("{} {}\n", user ? user->name : std::to_string(raw(uid)), word_for(user_class));
    }
    return lines;
}

} // namespace

std::string answer_request(Membership& membership, Uid caller, const std::string& request) {
    const auto space = std::min(request.find(' '), request.size());
    const std::string verb = request.substr(0, space);
    if (request == control::who_am_i) {
        const Roster roster = membership.roster();
        const auto entry = roster.find(caller);
        return std::string(entry == roster.end() ? control::is_stranger : word_for(entry->second));
    }
    const Pool pool = applied_pool();
    if (request == control::enrol) {
        return enrol(membership, pool, caller);
    }
    if ((verb == control::add_member || verb == control::remove_member) && space < request.size()) {
        return change_member(membership, pool, caller, request.substr(space + 1), verb == control::add_member);
    }
    if (request == control::list_users) {
        require_head(pool, caller, "list the users");
        return list_users(membership);
    }
    if (request == control::settle && caller == Uid::root) {
        membership.settle_all(pool);
        return "";
    }
    throw Error("burrod does not take that request from you");
}

} // namespace burro
