#include "burro/host_limits/reboot.hpp"
#include "apply/machine_plan.hpp"
#include "burro/base/error.hpp"
#include "burro/host/users.hpp"
#include "burro/ipc/published.hpp"
#include "commands.hpp"

#include <thread>

namespace burro {
namespace {

using namespace std::chrono_literals;

Minutes wait_for_jobs(const Pool& pool) {
    const Queue jobs = host_limits::jobs_on_node(pool);
    const auto ends = expected_ends(pool, jobs_of(jobs), now());
    Timestamp last = now();
    for (const auto& job : jobs) {
        if (job.time_limit > std::chrono::years{10}) {
            throw Error("job {0} has no time limit; give it one with `scontrol update JobId={0} TimeLimit=...`",
                        job.label);
        }
        // Slurm looks at limits every 30 s, and then gives a job 30 s to end.
        last = std::max(last, ends.at(job.id) + 1min);
    }
    return std::max(std::chrono::ceil<Minutes>(last - now()), 1min);
}

void schedule_when_idle(const Pool& pool) {
    if (current_uid() != Uid::root) {
        throw Error("only root may schedule a reboot; --check shows when it would be");
    }
    if (!pool.policy.reboots.window || !is_active(machine_service)) {
        throw Error("nothing would keep new jobs from running into the reboot, because {}",
                    pool.policy.reboots.window ? "burro-machine is not running" : "reboots.window is off");
    }
    // A job may start before the reservation is there, and then it counts too.
    for (Timestamp time; time == Timestamp{} || !host_limits::jobs_at_risk(pool, time).empty();) {
        time = now() + wait_for_jobs(pool);
        schedule_reboot(time);
        const auto is_reserved = [&] { return host_limits::published_reboot().value_or(Reboot{}).time == time; };
        for (const auto deadline = now() + 30s; !is_reserved(); std::this_thread::sleep_for(100ms)) {
            if (now() > deadline) {
                cancel_shutdown();
                throw Error("Slurm made no reservation, so the reboot is cancelled; `journalctl -u {}` says why",
                            machine_service);
            }
        }
    }
}

} // namespace

int run_reboot(const RebootOptions& options) {
    const Pool pool = applied_pool();
    if (const auto reason = why_machine_is_left_out(pool); !reason.empty()) {
        throw Error("{}", reason);
    }
    if (options.when_idle && options.check) {
        fmt::print("The running jobs will have ended by {}. Nothing was scheduled.\n",
                   host_limits::local_time(now() + wait_for_jobs(pool)));
        return 0;
    }
    if (options.when_idle) {
        schedule_when_idle(pool);
    }
    const auto shutdown = scheduled_shutdown();
    if (!shutdown) {
        fmt::print("No reboot is scheduled. `burroctl reboot --when-idle` schedules one after the running jobs.\n");
        return 0;
    }
    fmt::print("The machine reboots on {}. `shutdown -c` cancels that.\n", host_limits::local_time(shutdown->time));
    for (const auto& [job, line] : host_limits::jobs_at_risk(pool, shutdown->time)) {
        fmt::print("  {}\n", line);
    }
    return 0;
}

} // namespace burro
