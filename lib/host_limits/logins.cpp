#include "burro/host_limits/logins.hpp"

#include "burro/base/error.hpp"

#include <algorithm>

namespace burro::host_limits {
namespace {

/// Only these can be listed quickly, and the system's accounts are among them.
std::vector<User> local_users() {
    std::vector<User> users;
    for (const auto& line : split_list(read_file("/etc/passwd").value_or(""), '\n')) {
        const auto fields = split(line, ':');
        if (const auto uid = parse_number<std::uint32_t>(fields.size() > 3 ? fields[2] : "")) {
            users.push_back({Uid{*uid}, Gid{parse_number<std::uint32_t>(fields[3]).value_or(0)}});
        }
    }
    return users;
}

/// A directory may list no group's users. So those who are logged in, or already exempt, are asked about one by one.
std::set<Uid> known_users_in(Gid group) {
    std::set<Uid> users;
    for (const auto& [uid, slice] : login_slices()) {
        users.insert(uid);
    }
    for (const auto& [uid, folder] : numbered_folders(unit_folder, "user-", ".slice.d")) {
        users.insert(Uid{uid});
    }
    std::erase_if(users, [&](Uid uid) {
        const auto user = find_user(uid);
        return !user || std::ranges::count(groups_of(*user), group) == 0;
    });
    return users;
}

Uid first_person() {
    constexpr std::uint32_t usual = 1000;
    for (const auto& line : split_list(read_file("/etc/login.defs").value_or(""), '\n')) {
        if (line.starts_with("UID_MIN")) {
            return Uid{static_cast<std::uint32_t>(number_in(line, "UID_MIN").value_or(usual))};
        }
    }
    return Uid{usual};
}

} // namespace

std::set<Uid> users_in(const Group& group) {
    std::set<Uid> users;
    for (const auto& name : group.listed_members) {
        if (const auto user = find_user(name)) {
            users.insert(user->uid);
        }
    }
    for (const auto& user : local_users()) {
        if (user.gid == group.gid) {
            users.insert(user.uid);
        }
    }
    return users;
}

Path exemption_file(Uid user) {
    return unit_folder / fmt::format("user-{}.slice.d", raw(user)) / login_limits_file.filename();
}

Exempt::Exempt(const Policy& policy) : m_first_person(first_person()) {
    for (const auto& name : policy.admins) {
        const bool is_group = name.starts_with('@');
        if (const auto group = is_group ? find_group(name.substr(1)) : std::nullopt) {
            m_admins.merge(users_in(*group));
            m_admins.merge(known_users_in(group->gid));
        } else if (const auto user = is_group ? std::nullopt : find_user(name)) {
            m_admins.insert(user->uid);
        } else {
            throw Error("the policy's admins names '{}', and there is no such {}", name,
                        is_group ? "Unix group" : "user; a group is written '@name'");
        }
    }
}

bool Exempt::contains(Uid user) const {
    constexpr Uid nobody{65534};
    return user < m_first_person || user == nobody || is_admin(user);
}

std::set<Uid> Exempt::all() const {
    std::set<Uid> users = m_admins;
    users.insert(Uid::root);
    for (const auto& user : local_users()) {
        if (contains(user.uid)) {
            users.insert(user.uid);
        }
    }
    return users;
}

std::map<Uid, Cgroup> login_slices() {
    std::map<Uid, Cgroup> slices;
    const auto all = Cgroup::named("user.slice");
    for (auto& slice : all ? all->children() : std::vector<Cgroup>{}) {
        const std::string name = slice.folder().stem();
        if (const auto uid = parse_number<std::uint32_t>(name.starts_with("user-") ? name.substr(5) : "")) {
            slices.emplace(Uid{*uid}, std::move(slice));
        }
    }
    return slices;
}

Bytes memory_held(const Cgroup& slice) {
    const std::string stat = slice.text("memory.stat");
    std::uint64_t held = 0;
    for (const char* kind : {"anon", "shmem", "pagetables", "kernel_stack", "slab_unreclaimable"}) {
        held += number_in(stat, kind).value_or(0);
    }
    return {held};
}

std::optional<Bytes> applied_login_memory() {
    const auto limit = number_in(read_file(login_limits_file).value_or(""), "MemoryMax");
    return limit ? std::optional(Bytes{*limit}) : std::nullopt;
}

} // namespace burro::host_limits
