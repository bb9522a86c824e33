#pragma once

#include "burro/host/file.hpp"
#include "burro/policy/machine_rules.hpp"

// The external users' share and the policy's quotas, kept as the kernel's user quotas. Unlike a group or a project,
// a file's owner is something that its user cannot change.
namespace burro::host_limits {

bool is_mount_point(const Path& folder);

/// The existing folders that match, with links resolved.
std::set<Path> folders_matching(const Strings& patterns);

/// What the policy asks of one filesystem.
struct Disk {
    Path mount_point;
    std::optional<Bytes> per_user;
    std::optional<Bytes> external_share;
};

std::vector<Disk> disks_of(const Pool& pool);

/// What to turn on so that the kernel enforces users' quotas there. Empty if it does.
std::string missing_quota_support(const Path& mount_point);

struct Quota {
    Bytes soft;
    Bytes hard; ///< 0 is no limit.

    friend bool operator==(const Quota&, const Quota&) = default;
};

struct QuotaAccount {
    Bytes used;
    Quota quota;
};

/// Everyone who has files or a quota there. Only root may ask.
std::map<Uid, QuotaAccount> read_quotas(const Path& mount_point);
void write_quota(const Path& mount_point, Uid user, const Quota& quota);

/// Sets users' quotas, and remembers on disk what the site had given them. A lower quota of the site's stays.
class QuotaKeeper {
public:
    QuotaKeeper();

    /// The quota that the policy gives each of the disk's users.
    std::map<Uid, Bytes> wanted(const Pool& pool, const Disk& disk, const std::map<Uid, QuotaAccount>& accounts);

    void update(const Pool& pool);
    /// Gives everyone the site's quota back, on all disks but these.
    void release_all_but(const std::vector<Disk>& disks);

private:
    struct Record {
        Quota site;
        std::optional<Quota> ours; ///< As last written, to notice when an admin has set another.
    };

    std::optional<UserClass> class_of(const Pool& pool, Uid user);
    void update(const Path& mount_point, const std::map<Uid, Bytes>& wanted, std::map<Uid, QuotaAccount> accounts);
    void save() const;

    std::map<Path, std::map<Uid, Record>> m_records;
    std::map<Uid, std::optional<UserClass>> m_classes; ///< Nothing for a user who gets no quota.
    Timestamp m_classes_expire;
};

} // namespace burro::host_limits
