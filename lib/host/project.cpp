#include "burro/host/project.hpp"

#include "burro/base/error.hpp"
#include "burro/host/users.hpp"

#include <algorithm>
#include <set>

namespace burro {
namespace {

Group required_group(const std::string& name) {
    auto group = find_group(name);
    if (!group) {
        throw Error("the policy's project.groups names '{}', and there is no such Unix group", name);
    }
    return std::move(*group);
}

} // namespace

void look_up_people(const Policy::Project& project, std::map<std::string, Person>& people) {
    std::set<std::string> listed(project.heads.begin(), project.heads.end());
    std::set<Gid> gids;
    for (const auto& name : project.groups) {
        const Group group = required_group(name);
        listed.insert(group.listed_members.begin(), group.listed_members.end());
        gids.insert(group.gid);
    }
    for (auto entry = people.begin(); entry != people.end();) {
        const auto user = find_user(entry->first);
        if (!user) {
            entry = people.erase(entry);
            continue;
        }
        Person& person = (entry++)->second;
        person.name = user->name;
        person.uid = user->uid;
        // A directory may not list a group's users, and no group lists those whose primary group it is.
        person.in_project =
            listed.contains(user->name) ||
            (!gids.empty() && std::ranges::any_of(groups_of(*user), [&](Gid gid) { return gids.contains(gid); }));
    }
    // groups_of() cannot report a failure, so make sure that the service was there to the end.
    std::ranges::for_each(project.groups, required_group);
}

} // namespace burro
