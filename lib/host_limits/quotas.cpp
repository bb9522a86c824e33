#include "burro/host_limits/quotas.hpp"

#include "burro/base/error.hpp"

#include <fcntl.h>
#include <glob.h>
#include <linux/dqblk_xfs.h>
#include <linux/magic.h>
#include <linux/quota.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <span>

namespace burro::host_limits {
namespace {

namespace fs = std::filesystem;

bool quota_call(const Path& mount_point, unsigned command, std::uint32_t id, void* data) {
    const Fd disk(::open(mount_point.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
    return disk && ::syscall(SYS_quotactl_fd, disk.get(), QCMD(command, USRQUOTA), id, data) == 0;
}

dev_t device_of(const Path& path) {
    struct stat status{};
    return ::stat(path.c_str(), &status) == 0 ? status.st_dev : 0;
}

/// Two folders on one filesystem share its quotas, also through a bind mount.
Disk& disk_holding(std::vector<Disk>& disks, Path folder) {
    const dev_t device = device_of(folder);
    const auto known = std::ranges::find(disks, device, [](const Disk& disk) { return device_of(disk.mount_point); });
    while (!is_mount_point(folder)) {
        folder = folder.parent_path();
    }
    return known == disks.end() ? disks.emplace_back(Disk{folder}) : *known;
}

} // namespace

bool is_mount_point(const Path& folder) {
    return !folder.has_relative_path() || device_of(folder) != device_of(folder.parent_path());
}

std::set<Path> folders_matching(const Strings& patterns) {
    std::set<Path> folders;
    for (const auto& pattern : patterns) {
        glob_t found{};
        ::glob(pattern.c_str(), 0, nullptr, &found);
        for (const char* path : std::span(found.gl_pathv, found.gl_pathc)) {
            if (std::error_code unreachable; fs::is_directory(path, unreachable)) {
                folders.insert(fs::canonical(path));
            }
        }
        ::globfree(&found);
    }
    return folders;
}

std::vector<Disk> disks_of(const Pool& pool) {
    const auto& rules = pool.policy.disks;
    std::vector<Disk> disks;
    for (const auto& folder : folders_matching(pool.has_external_users() ? rules.scratch : Strings{})) {
        disk_holding(disks, folder).external_share = external_disk_share(rules, Bytes{fs::space(folder).capacity});
    }
    for (const auto& [pattern, size] : rules.quotas) {
        for (const auto& folder : folders_matching({pattern})) {
            auto& per_user = disk_holding(disks, folder).per_user;
            per_user = std::min(size, per_user.value_or(size));
        }
    }
    return disks;
}

std::string missing_quota_support(const Path& mount_point) {
    fs_quota_statv state{.qs_version = FS_QSTATV_VERSION1};
    if (quota_call(mount_point, Q_XGETQSTATV, 0, &state) && (state.qs_flags & FS_QUOTA_UDQ_ENFD) != 0) {
        return "";
    }
    struct statfs disk{};
    ::statfs(mount_point.c_str(), &disk);
    return disk.f_type == XFS_SUPER_MAGIC
               ? "Add uquota to its options in /etc/fstab, then unmount and mount it; a remount is not enough."
           : disk.f_type == EXT4_SUPER_MAGIC
               ? "Unmount it, run `tune2fs -O quota DEVICE`, add usrquota to its options in /etc/fstab and mount it."
               : "They need a local ext4 or XFS filesystem; for any other, set quotas with its own tools.";
}

std::map<Uid, QuotaAccount> read_quotas(const Path& mount_point) {
    std::map<Uid, QuotaAccount> accounts;
    if_nextdqblk next{};
    for (std::uint32_t id = 1; quota_call(mount_point, Q_GETNEXTQUOTA, id, &next); id = next.dqb_id + 1) {
        accounts[Uid{next.dqb_id}] = {{next.dqb_curspace},
                                      {{next.dqb_bsoftlimit * QIF_DQBLKSIZE}, {next.dqb_bhardlimit * QIF_DQBLKSIZE}}};
    }
    // EINVAL follows the highest id that there can be.
    if (errno != ENOENT && (errno != EINVAL || accounts.empty())) {
        throw_errno("cannot read the quotas of {}", mount_point.string());
    }
    return accounts;
}

void write_quota(const Path& mount_point, Uid user, const Quota& quota) {
    if_dqblk limits{.dqb_bhardlimit = quota.hard.count / QIF_DQBLKSIZE,
                    .dqb_bsoftlimit = quota.soft.count / QIF_DQBLKSIZE,
                    .dqb_valid = QIF_BLIMITS};
    if (!quota_call(mount_point, Q_SETQUOTA, raw(user), &limits)) {
        throw_errno("cannot set the quota of uid {} on {}", raw(user), mount_point.string());
    }
}

} // namespace burro::host_limits
