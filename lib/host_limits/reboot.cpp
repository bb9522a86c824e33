#include "burro/host_limits/reboot.hpp"
#include "burro/base/hosts.hpp"

#include "burro/host/process.hpp"
#include "burro/host_limits/logins.hpp"
#include "burro/slurm/queue.hpp"
#include "burro/slurm/session.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace burro::host_limits {
namespace {

/// A reservation's name ends with the time of its reboot, so nothing else has to remember that.
std::string name_prefix(const Pool& pool) {
    return pool.policy.pool + "-reboot-";
}

void create_reservation(const Pool& pool, const std::string& name, const Reboot& reboot) {
    // A time from now is the same in every zone, also in the hour that the clocks repeat.
    output_of({slurm::program("scontrol"), "create", "reservation", "ReservationName=" + name,
               "Nodes=" + pool.machine.name,
               fmt::format("StartTime=now+{}", std::max(reboot.start - now(), Seconds{0}).count()),
               fmt::format("Duration={}", std::chrono::ceil<Minutes>(reboot.end - reboot.start).count()), "Users=root",
               "Flags=MAINT,IGNORE_JOBS"});
}

} // namespace

std::map<std::string, Reboot> reboot_reservations(const Pool& pool) {
    const std::string prefix = name_prefix(pool);
    std::map<std::string, Reboot> ours;
    for (const auto& [name, start, end, cpus] : slurm::load_reservations(pool.machine)) {
        if (const auto time = parse_number<long>(name.starts_with(prefix) ? name.substr(prefix.size()) : "")) {
            ours[name] = {Timestamp{Seconds{*time}}, start, end};
        }
    }
    return ours;
}

std::optional<Reboot> reserved_reboot(const Pool& pool) {
    const auto ours = reboot_reservations(pool);
    return ours.empty() ? std::nullopt : std::optional(ours.begin()->second);
}

void relay_reboots(const Cluster& cluster) {
    for (const Pool& pool : cluster.pools) {
        if (cluster.here.is_controller && pool.machine.name != cluster.here.node) {
            publish_reboot(reserved_reboot(pool), reboot_notice_of(cluster, pool));
        }
    }
}

void delete_reservation(const std::string& name) {
    output_of({slurm::program("scontrol"), "delete", "ReservationName=" + name});
}

std::optional<Reboot> reserve_for_reboot(const Pool& pool, std::optional<Timestamp> time) {
    auto others = reboot_reservations(pool);
    std::optional<Reboot> reboot;
    if (const auto window = pool.policy.reboots.window; time && window) {
        const std::string name = name_prefix(pool) + std::to_string(time->time_since_epoch().count());
        if (const auto existing = others.extract(name)) {
            reboot = existing.mapped();
        } else {
            reboot = reboot_at(*time, *window, now());
            create_reservation(pool, name, *reboot);
        }
    }
    for (const auto& other : others) {
        delete_reservation(other.first);
    }
    return reboot;
}

Queue jobs_on_node(const Pool& pool) {
    Queue jobs = slurm::load_queue();
    std::erase_if(jobs, [&](const QueuedJob& job) {
        return !job.holds_resources() || !contains(expand_hosts(job.nodes), pool.machine.name);
    });
    return jobs;
}

std::map<JobId, std::string> jobs_at_risk(const Pool& pool, Timestamp time) {
    const Queue jobs = jobs_on_node(pool);
    const auto ends = expected_ends(pool, jobs_of(jobs), now());
    std::map<JobId, std::string> lines;
    for (const auto& job : jobs) {
        if (const Timestamp end = ends.at(job.id); end > time) {
            lines[job.id] = fmt::format("job {} of {} may run until {}, and would be {}", job.label,
                                        user_name(job.owner), local_time(end), job.requeueable ? "requeued" : "killed");
        }
    }
    return lines;
}

} // namespace burro::host_limits
