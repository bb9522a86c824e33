#include "burro/host/users.hpp"

#include "burro/base/error.hpp"

#include <grp.h>
#include <pwd.h>
#include <sys/utsname.h>
#include <unistd.h>

namespace burro {
namespace {

User to_value(const passwd& entry) {
    return {Uid{entry.pw_uid}, Gid{entry.pw_gid}, entry.pw_name, std::string(or_empty(entry.pw_shell))};
}

Group to_value(const group& entry) {
    Group result{Gid{entry.gr_gid}, entry.gr_name};
    for (char* const* member = entry.gr_mem; *member != nullptr; ++member) {
        result.listed_members.emplace_back(*member);
    }
    return result;
}

template <typename Key, typename Entry>
auto look_up(int (*function)(Key, Entry*, char*, std::size_t, Entry**), Key key)
    -> std::optional<decltype(to_value(Entry{}))> {
    for (std::vector<char> buffer(4096);; buffer.resize(buffer.size() * 4)) {
        Entry entry{};
        Entry* found = nullptr;
        errno = function(key, &entry, buffer.data(), buffer.size(), &found);
        if (found != nullptr) {
            return to_value(entry);
        }
        if (errno == 0 || errno == ENOENT) {
            return std::nullopt;
        }
        if (errno != ERANGE) {
            throw_errno("the name service failed on {}", key);
        }
    }
}

} // namespace

Uid current_uid() {
    return Uid{::getuid()};
}

std::string short_host_name() {
    utsname host{};
    ::uname(&host);
    return std::string(split(host.nodename, '.').front());
}

std::optional<User> find_user(Uid uid) {
    return look_up(::getpwuid_r, raw(uid));
}

std::optional<User> find_user(const std::string& name) {
    return look_up(::getpwnam_r, name.c_str());
}

std::optional<Group> find_group(Gid gid) {
    return look_up(::getgrgid_r, raw(gid));
}

std::optional<Group> find_group(const std::string& name) {
    return look_up(::getgrnam_r, name.c_str());
}

std::string user_name(Uid uid) {
    const auto user = find_user(uid);
    return user ? user->name : std::to_string(raw(uid));
}

std::vector<Gid> groups_of(const User& user) {
    std::vector<gid_t> ids;
    int count = 64;
    do {
        ids.resize(static_cast<std::size_t>(count));
    } while (::getgrouplist(user.name.c_str(), raw(user.gid), ids.data(), &count) < 0);
    ids.resize(static_cast<std::size_t>(count));
    std::vector<Gid> groups;
    groups.reserve(ids.size());
    for (const gid_t id : ids) {
        groups.push_back(Gid{id});
    }
    return groups;
}

} // namespace burro
