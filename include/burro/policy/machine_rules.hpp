#pragma once

#include "burro/policy/sorted_queue.hpp"

#include <set>

// The arithmetic of the machine around the queue: logins, reboots and disks.
namespace burro {

struct Device {
    unsigned major_number = 0;
    unsigned minor_number = 0;

    friend auto operator<=>(const Device&, const Device&) = default;
};

/// The values of systemd's DeviceAllow= that leave out only these character devices. It has no list of denials.
Strings all_devices_but(const std::set<Device>& denied);

/// What `init` gives to jobs: all but a share for logins, the daemons and the kernel.
Bytes memory_for_jobs(Bytes physical);

/// What all logins together may hold. Nothing if Slurm has so much that a limit would make logins useless.
std::optional<Bytes> memory_for_logins(const Pool& pool, Bytes physical);

/// One user's limit: what the others leave of `total`, but enough to log in, and no cut below what the user holds.
Bytes login_memory_limit(Bytes total, Bytes held_by_others, Bytes held, Bytes present_limit);

/// A scheduled reboot, and the reservation around it.
struct Reboot {
    Timestamp time;
    Timestamp start;
    Timestamp end;

    /// The longest limit with which a job starts now. It leaves half a minute to submit it.
    [[nodiscard]] Minutes longest_job(Timestamp at) const;
    /// Whether the reservation keeps a job with this limit from starting at that time.
    [[nodiscard]] bool holds_up(Minutes limit, Timestamp at) const { return at < end && at + limit > start; }
};

Reboot reboot_at(Timestamp time, Seconds window, Timestamp at);

/// When each of these running and suspended jobs ends at the latest. A job that takes turns ends late.
std::map<JobId, Timestamp> expected_ends(const Pool& pool, const Jobs& jobs, Timestamp at);

/// What external users together may store on a disk of this size.
Bytes external_disk_share(const Policy::Disks& disks, Bytes size);

struct DiskUser {
    Uid uid{};
    Bytes used;
    bool is_external = false;
};

/// Each user's quota. An external user gets what the other external users leave of their share.
std::map<Uid, Bytes> quotas_for(const std::vector<DiskUser>& users, std::optional<Bytes> per_user,
                                std::optional<Bytes> external_share);

} // namespace burro
