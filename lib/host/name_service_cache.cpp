#include "burro/host/name_service_cache.hpp"

#include "burro/base/error.hpp"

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

template <typename Cache, typename Ask>
const auto& remembered(Cache& cache, const typename Cache::key_type& key, const Ask& ask) {
    const auto known = cache.find(key);
    return (known != cache.end() ? known : cache.emplace(key, ask()).first)->second;
}

} // namespace

const std::optional<User>& NameServiceCache::user(Uid uid) {
    const auto& found = remembered(m_by_uid, uid, [&] { return find_user(uid); });
    if (found) {
        m_by_name.try_emplace(found->name, found);
    }
    return found;
}

const std::optional<User>& NameServiceCache::user(const std::string& name) {
    return remembered(m_by_name, name, [&] { return find_user(name); });
}

const std::vector<Gid>& NameServiceCache::groups(const User& user) {
    return remembered(m_groups, user.name, [&] { return groups_of(user); });
}

void NameServiceCache::look_up(const Policy::Project& project, People& people) {
    std::set<std::string> listed;
    for (const auto& head : project.heads) {
        listed.insert(user(head).value_or(User{}).name);
    }
    std::set<Gid> gids;
    for (const auto& name : project.groups) {
        const Group group = required_group(name);
        listed.insert(group.listed_members.begin(), group.listed_members.end());
        gids.insert(group.gid);
    }
    for (auto entry = people.begin(); entry != people.end();) {
        const auto& found = user(entry->first);
        if (!found) {
            entry = people.erase(entry);
            continue;
        }
        Person& person = (entry++)->second;
        person.name = found->name;
        person.uid = found->uid;
        // A directory may not list a group's users, and no group lists those whose primary group it is.
        person.in_project =
            listed.contains(found->name) ||
            (!gids.empty() && std::ranges::any_of(groups(*found), [&](Gid gid) { return gids.contains(gid); }));
    }
    // groups_of() cannot report a failure, so make sure that the service was there to the end.
    try {
        std::ranges::for_each(project.groups, required_group);
    } catch (const std::exception&) {
        *this = {};
        throw;
    }
}

} // namespace burro
