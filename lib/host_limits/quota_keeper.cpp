#include "burro/base/error.hpp"
#include "burro/host/name_service_cache.hpp"
#include "burro/host/users.hpp"
#include "burro/host_limits/logins.hpp"
#include "burro/host_limits/quotas.hpp"
#include "burro/ipc/paths.hpp"
#include "burro/ipc/published.hpp"

#include <algorithm>
#include <sstream>

namespace burro::host_limits {
namespace {

constexpr std::string_view record_header = "format 1: uid, the site's soft and hard quota, mount point";

Quota within(const Quota& site, Bytes limit) {
    const Bytes hard = site.hard.count == 0 ? limit : std::min(site.hard, limit);
    return {std::min(site.soft, hard), hard};
}

/// Those who may write soon. Anyone else gets a quota after their first file.
std::set<Uid> expected_users(const Pool& pool) {
    std::set<Uid> users;
    for (const auto& [uid, user] : roster_of(pool)) {
        users.insert(uid);
    }
    for (const auto& [uid, slice] : login_slices()) {
        users.insert(uid);
    }
    return users;
}

} // namespace

QuotaKeeper::QuotaKeeper() {
    std::istringstream text(read_file(paths::quotas()).value_or(std::string(record_header)));
    std::string line;
    if (!std::getline(text, line) || line != record_header) {
        throw Error("{} is damaged, or from a later release", paths::quotas().string());
    }
    std::uint32_t uid = 0;
    for (Quota site; text >> uid >> site.soft.count >> site.hard.count >> std::ws && std::getline(text, line);) {
        m_records[line][Uid{uid}].site = site;
    }
}

void QuotaKeeper::save() const {
    std::string lines;
    for (const auto& [mount_point, records] : m_records) {
        for (const auto& [uid, record] : records) {
            lines += fmt::format("{} {} {} {}\n", raw(uid), record.site.soft.count, record.site.hard.count,
                                 mount_point.string());
        }
    }
    if (lines.empty()) {
        std::filesystem::remove(paths::quotas());
    } else {
        write_atomically(paths::quotas(), fmt::format("{}\n{}", record_header, lines));
    }
}

std::optional<UserClass> QuotaKeeper::class_of(const Pool& pool, Uid user) {
    if (now() >= m_classes_expire) {
        m_classes.clear();
        m_classes_expire = now() + Seconds{15};
    }
    if (!m_classes.contains(user)) {
        People people;
        if (const auto found = find_user(user); found && !Exempt(pool.policy).contains(user)) {
            people[found->name] = {};
        }
        // This throws while the name service is broken, and the quotas then stay as they are.
        NameServiceCache().look_up(pool.policy.project, people);
        m_classes[user] =
            people.empty() ? std::nullopt
                           : std::optional(people.begin()->second.in_project ? UserClass::member : UserClass::external);
    }
    return m_classes[user];
}

std::map<Uid, Bytes> QuotaKeeper::wanted(const Pool& pool, const Disk& disk,
                                         const std::map<Uid, QuotaAccount>& accounts) {
    auto everyone = accounts;
    for (const Uid uid : expected_users(pool)) {
        everyone.try_emplace(uid);
    }
    std::vector<DiskUser> users;
    for (const auto& [uid, account] : everyone) {
        if (const auto user = class_of(pool, uid)) {
            users.push_back({uid, account.used, user == UserClass::external});
        }
    }
    auto quotas = quotas_for(users, disk.per_user, disk.external_share);
    // A name service that is down can answer that there is no such user.
    for (const auto& [uid, account] : accounts) {
        if (m_records[disk.mount_point].contains(uid) && !quotas.contains(uid) && account.quota.hard.count > 0 &&
            !find_user(uid)) {
            quotas[uid] = account.quota.hard;
        }
    }
    return quotas;
}

void QuotaKeeper::update(const Path& mount_point, const std::map<Uid, Bytes>& wanted,
                         std::map<Uid, QuotaAccount> accounts) {
    auto& records = m_records[mount_point];
    bool has_news = false;
    for (auto& [uid, record] : records) {
        if (const Quota present = accounts[uid].quota; record.ours && present != record.ours) {
            record.site = {present.soft == record.ours->soft ? record.site.soft : present.soft,
                           present.hard == record.ours->hard ? record.site.hard : present.hard};
            has_news = true;
        }
    }
    for (const auto& [uid, limit] : wanted) {
        has_news = records.try_emplace(uid, Record{accounts[uid].quota}).second || has_news;
    }
    // The site's quota is on disk before ours replaces it.
    if (has_news || (!records.empty() && !std::filesystem::exists(paths::quotas()))) {
        save();
    }
    for (auto& [uid, record] : records) {
        const Quota quota = wanted.contains(uid) ? within(record.site, wanted.at(uid)) : record.site;
        if (quota != accounts[uid].quota) {
            write_quota(mount_point, uid, quota);
        }
        record.ours = quota;
    }
    if (std::erase_if(records, [&](const auto& entry) { return !wanted.contains(entry.first); }) > 0) {
        save();
    }
}

void QuotaKeeper::update(const Pool& pool) {
    const auto disks = disks_of(pool);
    release_all_but(disks);
    for (const auto& disk : disks) {
        if (missing_quota_support(disk.mount_point).empty()) {
            const auto accounts = read_quotas(disk.mount_point);
            update(disk.mount_point, wanted(pool, disk, accounts), accounts);
        }
    }
}

void QuotaKeeper::release_all_but(const std::vector<Disk>& disks) {
    for (const auto& [mount_point, records] : m_records) {
        // A disk that is not mounted keeps its records until it is back.
        if (!records.empty() && std::ranges::count(disks, mount_point, &Disk::mount_point) == 0 &&
            is_mount_point(mount_point) && missing_quota_support(mount_point).empty()) {
            update(mount_point, {}, read_quotas(mount_point));
        }
    }
}

} // namespace burro::host_limits
