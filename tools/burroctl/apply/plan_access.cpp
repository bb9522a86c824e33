// Closes the project's folders to all but its members. Only the access list of each top folder changes.

#include "burro/base/error.hpp"
#include "burro/host/access_list.hpp"
#include "burro/host/users.hpp"
#include "burro/host_limits/logins.hpp"
#include "burro/host_limits/quotas.hpp"
#include "burro/ipc/paths.hpp"
#include "machine_plan.hpp"

#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/vfs.h>
#include <sys/xattr.h>

#include <utility>

namespace burro {
namespace {

/// Permissions such as "r-x", by entries such as "group:1001" and "other:".
using Acl = std::map<std::string, std::string>;

Path record_file() {
    return paths::state_dir() / "access";
}

constexpr std::string_view record_header = "format 1: the entries that we changed, as they were, and the folder";
const std::string others = "other:";
const std::string mask = "mask:";
const std::string nothing = "---";

Acl parse_acl(const Strings& entries) {
    Acl acl;
    for (const auto& entry : entries) {
        acl[entry.substr(0, entry.rfind(':'))] = entry.substr(entry.rfind(':') + 1);
    }
    return acl;
}

std::string to_text(const Acl& acl) {
    Strings entries;
    for (const auto& [entry, permissions] : acl) {
        entries.push_back(fmt::format("{}:{}", entry, permissions));
    }
    return join(entries, ",");
}

/// By folder, the former permissions of each entry that we changed. One that we added has none.
std::map<Path, Acl> read_record() {
    const Strings lines = split_list(read_file(record_file()).value_or(std::string(record_header)), '\n');
    if (lines.empty() || lines.front() != record_header) {
        throw Error("{} is damaged, or from a later release", record_file().string());
    }
    std::map<Path, Acl> record;
    for (auto line = lines.begin() + 1; line != lines.end(); ++line) {
        record[line->substr(line->find(' ') + 1)] = parse_acl(split_list(line->substr(0, line->find(' '))));
    }
    return record;
}

/// What to do before we can set the folder's access list. Empty if we can.
std::string obstacle_at(const Path& folder) {
    struct statfs disk{};
    ::statfs(folder.c_str(), &disk);
    if (disk.f_type == NFS_SUPER_MAGIC || (disk.f_flags & ST_RDONLY) != 0 ||
        (::getxattr(folder.c_str(), "system.posix_acl_access", nullptr, 0) < 0 && errno == ENOTSUP)) {
        return "Mount it writable with ACLs, or restrict it on its server and leave it out of disks.project.";
    }
    return "";
}

std::set<Path> project_folders(const Pool& pool) {
    auto folders = host_limits::folders_matching(pool.has_external_users() ? pool.policy.disks.project : Strings{});
    for (const char* needed :
         {"/", "/dev", "/etc", "/proc", "/run", "/sys", "/tmp", "/usr", "/usr/bin", "/usr/lib", "/var"}) {
        if (folders.contains(needed)) {
            throw Error("the policy's disks.project takes in {}, which the system needs", needed);
        }
    }
    return folders;
}

Strings entries_of_members(const Policy& policy) {
    Strings entries;
    for (const auto& name : policy.project.groups) {
        if (const auto group = find_group(name)) {
            entries.push_back(fmt::format("group:{}", raw(group->gid)));
        }
    }
    std::set<Uid> users = host_limits::Exempt(policy).admins();
    for (const auto& name : policy.project.heads) {
        if (const auto head = find_user(name)) {
            users.insert(head->uid);
        }
    }
    for (const Uid user : users) {
        entries.push_back(fmt::format("user:{}", raw(user)));
    }
    return entries;
}

/// Members keep what everyone had, and gain nothing.
Acl closed(Acl acl, const Strings& members) {
    const std::string everyones = std::exchange(acl[others], nothing);
    if (everyones == nothing) {
        return acl;
    }
    std::string& limit = acl.try_emplace(mask, acl["group:"]).first->second;
    for (std::size_t bit = 0; bit < limit.size(); ++bit) {
        limit[bit] = everyones.at(bit) == '-' ? limit[bit] : everyones[bit];
    }
    for (const auto& member : members) {
        acl.try_emplace(member, everyones);
    }
    return acl;
}

Acl restored(Acl acl, const Acl& former) {
    for (const auto& [entry, permissions] : former) {
        acl[entry] = permissions;
    }
    std::erase_if(acl, [](const auto& entry) { return entry.second.empty(); });
    return acl;
}

void note_other_group(const Path& folder, const Acl& acl, const Strings& members, Strings& notes) {
    struct stat status{};
    if (::stat(folder.c_str(), &status) == 0 && status.st_gid != 0 && acl.at("group:") != nothing &&
        !contains(members, fmt::format("group:{}", status.st_gid))) {
        notes.push_back(fmt::format("{} stays open to its own group (gid {}), which is not one of the project's.",
                                    folder.string(), status.st_gid));
    }
}

} // namespace

void plan_access(const Pool* pool, slurm_config::FileTexts& texts, Plan& plan) {
    auto record = read_record();
    const auto folders = pool == nullptr ? std::set<Path>{} : project_folders(*pool);
    const auto members = folders.empty() ? Strings{} : entries_of_members(pool->policy);
    for (const auto& folder : folders) {
        record.try_emplace(folder);
    }
    std::string lines;
    for (auto& [folder, former] : record) {
        if (!std::filesystem::exists(folder)) {
            continue;
        }
        if (const std::string remedy = obstacle_at(folder); !remedy.empty()) {
            plan.gaps.push_back({fmt::format("Access to {} cannot be changed.", folder.string()), remedy});
        } else {
            const Acl present = parse_acl(split_list(read_access_list(folder)));
            Acl site = restored(present, former);
            const Acl wanted = folders.contains(folder) ? closed(site, members) : site;
            if (wanted != present) {
                plan.access.push_back({folder, to_text(present), to_text(wanted)});
            }
            former.clear();
            for (const auto& [entry, permissions] : wanted) {
                if (site[entry] != permissions) {
                    former[entry] = site[entry];
                }
            }
            if (folders.contains(folder)) {
                note_other_group(folder, wanted, members, plan.notes);
            }
        }
        lines += former.empty() ? "" : fmt::format("{} {}\n", to_text(former), folder.string());
    }
    texts[record_file()] = lines.empty() ? "" : fmt::format("{}\n{}", record_header, lines);
}

} // namespace burro
