#include "burro/policy/machine_rules.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace burro {

using namespace std::chrono_literals;

Strings all_devices_but(const std::set<Device>& denied) {
    constexpr unsigned character_majors = 512; // the kernel's CHRDEV_MAJOR_MAX
    constexpr unsigned minors = 256;           // all that NVIDIA's driver and DRM use
    Strings allowed{"block-*"};
    for (unsigned major_number = 1; major_number < character_majors; ++major_number) {
        if (std::ranges::count(denied, major_number, &Device::major_number) == 0) {
            allowed.push_back(fmt::format("char-{}", major_number));
            continue;
        }
        for (unsigned minor_number = 0; minor_number < minors; ++minor_number) {
            if (!denied.contains({major_number, minor_number})) {
                allowed.push_back(fmt::format("/dev/char/{}:{}", major_number, minor_number));
            }
        }
    }
    return allowed;
}

Bytes memory_for_jobs(Bytes physical) {
    const Bytes kept = std::clamp(Bytes{physical.count / 10}, Bytes::from_mib(512), Bytes::from_mib(32768));
    return Bytes::from_mib((physical - kept).mib());
}

std::optional<Bytes> memory_for_logins(const Pool& pool, Bytes physical) {
    const auto& logins = pool.policy.logins;
    if (!logins.limit_memory || logins.memory) {
        return logins.memory;
    }
    const Bytes spare = physical - pool.machine.memory;
    if (spare.count < (physical - memory_for_jobs(physical)).count / 2) {
        return std::nullopt;
    }
    // The kernel's own total moves a little from boot to boot, which must not count as a change.
    constexpr std::uint64_t step = 64;
    return Bytes::from_mib(spare.mib() * 3 / 4 / step * step);
}

Bytes login_memory_limit(Bytes total, Bytes held_by_others, Bytes held, Bytes present_limit) {
    const Bytes least{total.count / 8};
    const Bytes limit = std::max({total - held_by_others, least, std::min(present_limit, held + least)});
    return Bytes::from_mib((limit + Bytes::from_mib(1) - Bytes{1}).mib());
}

Minutes Reboot::longest_job(Timestamp at) const {
    return std::max(std::chrono::floor<Minutes>(start - at - 30s), 0min);
}

Reboot reboot_at(Timestamp time, Seconds window, Timestamp at) {
    const Timestamp start = std::max(time - window / 2, at);
    return {time, start, start + window};
}

std::map<JobId, Timestamp> expected_ends(const Pool& pool, const Jobs& jobs, Timestamp at) {
    const auto left = [&](const QueuedJob* job) { return std::max(job->ends - at, 0s); };
    const bool take_turns = pool.uses_gang() && std::ranges::count(jobs, JobState::suspended, &QueuedJob::state) > 0;
    std::vector<Seconds> longest{0s, 0s};
    for (const auto* job : jobs) {
        longest.push_back(pool.is_batch(job->partition) ? left(job) : 0s);
    }
    std::ranges::sort(longest, std::greater{});
    std::map<JobId, Timestamp> ends;
    for (const auto* job : jobs) {
        // It loses every other turn for as long as another job lasts, and only the longest outlasts all others.
        const bool is_delayed = take_turns && pool.is_batch(job->partition);
        ends[job->id] = at + left(job) + (is_delayed ? std::min(left(job), longest[1]) : 0s);
    }
    return ends;
}

Bytes external_disk_share(const Policy::Disks& disks, Bytes size) {
    const auto part = [&](double share) {
        return Bytes{static_cast<std::uint64_t>(static_cast<double>(size.count) * share)};
    };
    if (disks.external_total) {
        return *disks.external_total;
    }
    constexpr Bytes two_terabytes = Bytes::from_mib(2U << 20U);
    return disks.external_share ? part(*disks.external_share)
                                : std::min(std::max(part(0.04), two_terabytes), part(0.5));
}

std::map<Uid, Bytes> quotas_for(const std::vector<DiskUser>& users, std::optional<Bytes> per_user,
                                std::optional<Bytes> external_share) {
    // A quota of 0 is no limit, and XFS rounds one up to its blocks.
    constexpr std::uint64_t step = 64U << 10U;
    Bytes used_by_external;
    for (const auto& user : users) {
        used_by_external += user.is_external ? user.used : Bytes{};
    }
    std::map<Uid, Bytes> quotas;
    for (const auto& user : users) {
        auto quota = per_user;
        if (user.is_external && external_share) {
            const Bytes left = *external_share - (used_by_external - user.used);
            quota = std::min(left, quota.value_or(left));
        }
        if (quota) {
            quotas[user.uid] = {std::max(quota->count / step * step, step)};
        }
    }
    return quotas;
}

} // namespace burro
