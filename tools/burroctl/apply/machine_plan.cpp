#include "machine_plan.hpp"

#include "burro/host_limits/logins.hpp"
#include "burro/host_limits/quotas.hpp"
#include "burro/host_limits/reboot.hpp"
#include "burro/ipc/published.hpp"

#include <fmt/core.h>

namespace burro {
namespace {

void note_quotas(const Pool& pool, Plan& plan) {
    auto& notes = plan.notes;
    for (const auto& disk : host_limits::disks_of(pool)) {
        if (const auto missing = host_limits::missing_quota_support(disk.mount_point); !missing.empty()) {
            notes.push_back(
                fmt::format("The filesystem at {} enforces no user quotas. {}", disk.mount_point.string(), missing));
        } else if (disk.external_share) {
            notes.push_back(fmt::format("External users together may store {} on the filesystem at {}.",
                                        slurm_size(*disk.external_share), disk.mount_point.string()));
        }
    }
    for (const auto& [pattern, size] : pool.policy.disks.quotas) {
        if (host_limits::folders_matching({pattern}).empty()) {
            plan.gaps.push_back({fmt::format("There is no folder {}, so its quota is not set.", pattern),
                                 "Mount it, or correct disks.quotas in the policy."});
        }
    }
}

} // namespace

std::string why_machine_is_left_out(const Pool& pool) {
    const char* what = "login limits, reboot reservations, quotas and cards are left out.";
    if (!host_limits::has_systemd()) {
        return fmt::format("This host does not run systemd with cgroup v2, so {}", what);
    }
    if (!pool.policy.is_pool && pool.policy.disks.quotas.empty()) {
        return fmt::format("This host is no pool's node, so {}", what);
    }
    return "";
}

void plan_machine(const Pool* pool, slurm_config::FileTexts& texts, Plan& plan) {
    if (pool != nullptr) {
        std::ignore = host_limits::Exempt(pool->policy); // a misspelt admin is an error on every host
    }
    plan_access(pool, texts, plan);
    plan_expiry(pool, texts, plan);
    if (const auto reason = pool == nullptr ? "" : why_machine_is_left_out(*pool); !reason.empty()) {
        if (pool->policy.is_pool || !pool->policy.disks.quotas.empty()) {
            plan.notes.push_back(reason);
        }
        pool = nullptr;
    }
    plan_logins(pool != nullptr && pool->policy.is_pool ? pool : nullptr, texts, plan);
    const bool is_running = host_limits::has_systemd() && is_active(machine_service);
    if (pool != nullptr) {
        note_quotas(*pool, plan);
        if (!is_running) {
            plan.start_services.emplace_back(machine_service);
        }
    } else if (is_running || std::filesystem::exists(paths::quotas())) {
        plan.stop_services.emplace_back(machine_service);
    }
}

void release_machine() {
    host_limits::QuotaKeeper().release_all_but({});
    std::filesystem::remove(paths::cards());
    if (const auto pool = published_pool(); pool && host_limits::published_reboot()) {
        host_limits::reserve_for_reboot(*pool, std::nullopt);
    }
    host_limits::publish_reboot(std::nullopt);
}

} // namespace burro
