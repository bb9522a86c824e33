#pragma once

#include "burro/host/users.hpp"
#include "burro/host_limits/processes.hpp"
#include "burro/policy/policy.hpp"

#include <set>

// Who is limited outside Slurm, and where systemd is told so.
namespace burro::host_limits {

inline const Path unit_folder = "/etc/systemd/system";
/// Reaches every user's slice. A file of the same name in one user's own folder takes its place.
inline const Path login_limits_file = unit_folder / "user-.slice.d/50-burro.conf";
Path exemption_file(Uid user);

/// Those it lists, and the local users whose primary group it is.
std::set<Uid> users_in(const Group& group);

/// Root, the system's accounts and the policy's admins.
class Exempt {
public:
    /// Throws Error if an admin cannot be found, because a misspelt one would be limited like anyone else.
    explicit Exempt(const Policy& policy);

    [[nodiscard]] bool contains(Uid user) const;
    [[nodiscard]] bool is_admin(Uid user) const { return user == Uid::root || m_admins.contains(user); }
    [[nodiscard]] const std::set<Uid>& admins() const { return m_admins; }
    /// Those that exist now.
    [[nodiscard]] std::set<Uid> all() const;

private:
    Uid m_first_person{};
    std::set<Uid> m_admins;
};

/// The cgroup of each user who is logged in.
std::map<Uid, Cgroup> login_slices();

/// What a slice holds that the kernel cannot simply drop.
Bytes memory_held(const Cgroup& slice);

/// The memory of all logins, as last applied.
std::optional<Bytes> applied_login_memory();

} // namespace burro::host_limits
