#pragma once

#include "burro/host/users.hpp"
#include "burro/policy/enrolment.hpp"

namespace burro {

/// The name service, for one round of questions: it asks about each user once, however many pools have them.
class NameServiceCache {
public:
    /// Fills in each person's uid and whether they belong to the project, and drops those who are not known.
    /// Throws Error if one of the project's groups cannot be found: that is how a broken name service looks, and it
    /// must not turn members into external users.
    void look_up(const Policy::Project& project, People& people);

    const std::optional<User>& user(Uid uid);
    const std::optional<User>& user(const std::string& name);

private:
    const std::vector<Gid>& groups(const User& user);

    std::map<std::string, std::optional<User>> m_by_name;
    std::map<Uid, std::optional<User>> m_by_uid;
    std::map<std::string, std::vector<Gid>> m_groups;
};

} // namespace burro
