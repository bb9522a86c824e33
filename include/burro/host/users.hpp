#pragma once

#include "burro/base/ids.hpp"
#include "burro/base/text.hpp"

#include <optional>
#include <string>
#include <vector>

// Name service look-ups. They can block for long. An unknown name gives nothing; a failed look-up throws.
namespace burro {

struct User {
    Uid uid{};
    Gid gid{};
    std::string name;
    std::string shell;
};

struct Group {
    Gid gid{};
    std::string name;
    Strings listed_members; ///< Without those whose primary group it is.
};

Uid current_uid();
std::string short_host_name();
std::optional<User> find_user(Uid uid);
std::optional<User> find_user(const std::string& name);
std::optional<Group> find_group(Gid gid);
std::optional<Group> find_group(const std::string& name);

/// The number, if there is no name.
std::string user_name(Uid uid);

/// The primary group and all others.
std::vector<Gid> groups_of(const User& user);

} // namespace burro
