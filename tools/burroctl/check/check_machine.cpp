#include "burro/host_limits/cards.hpp"
#include "burro/host_limits/logins.hpp"
#include "burro/host_limits/quotas.hpp"
#include "burro/host_limits/reboot.hpp"
#include "burro/ipc/machine_requests.hpp"
#include "burro/ipc/node_requests.hpp"
#include "check.hpp"

#include <algorithm>

namespace burro {
namespace {

using namespace host_limits;
using Level = Problem::Level;

constexpr const char* mend_daemon =
    "Run `systemctl restart burro-machine`; `journalctl -u burro-machine` says what failed.";

} // namespace

Problems check_reboots(const Pool& pool) {
    const auto shutdown = scheduled_shutdown();
    if (!shutdown || !pool.policy.reboots.window) {
        return {};
    }
    Problems problems;
    if (std::ranges::none_of(reboot_reservations(pool), [&](const auto& reservation) {
            return reservation.second.start <= shutdown->time && shutdown->time < reservation.second.end;
        })) {
        problems.push_back(
            {fmt::format("The reboot on {} has no reservation.", local_time(shutdown->time)), mend_daemon});
    }
    Strings lines;
    for (const auto& [job, line] : jobs_at_risk(pool, shutdown->time)) {
        lines.push_back(line);
    }
    if (!lines.empty()) {
        problems.push_back({fmt::format("The machine reboots on {}: {}.", local_time(shutdown->time), some_of(lines)),
                            "`burroctl reboot --when-idle` moves the reboot to after their end.", Level::warning});
    }
    return problems;
}

Problems check_quotas(const Pool& pool) {
    Problems problems;
    QuotaKeeper keeper;
    for (const auto& disk : disks_of(pool)) {
        if (const auto remedy = missing_quota_support(disk.mount_point); !remedy.empty()) {
            problems.push_back(
                {fmt::format("The filesystem at {} enforces no user quotas.", disk.mount_point.string()), remedy});
            continue;
        }
        auto accounts = read_quotas(disk.mount_point);
        // The quotas trail what is being written by a moment.
        const Bytes slack{disk.external_share.value_or(Bytes{}).count / 50};
        Strings users;
        for (const auto& [user, wanted] : keeper.wanted(pool, disk, accounts)) {
            if (const Bytes hard = accounts[user].quota.hard; hard.count == 0 || hard > wanted + slack) {
                users.push_back(user_name(user));
            }
        }
        if (!users.empty()) {
            problems.push_back({fmt::format("These users may store more on {} than the policy allows: {}.",
                                            disk.mount_point.string(), some_of(users)),
                                mend_daemon});
        }
    }
    return problems;
}

Problems check_cards(const Pool& /*pool*/) {
    std::vector<CardRecord> records;
    try {
        records = machine::ask(machine::list_cards);
    } catch (const Unreachable&) {
        return {{"burro-machine does not answer, so no cards are given or lifted.", mend_daemon}};
    }
    Problems problems;
    const auto cgroups = records.empty() ? std::map<JobId, std::string>{} : node::ask(node::job_cgroups);
    for (const auto& record : records) {
        if (record.card == Card::red && cgroups.contains(record.job) && now() > record.since + Seconds{3} &&
            Cgroup(cgroups.at(record.job)).number("cpu.weight") != red_weight) {
            problems.push_back(
                {fmt::format("Job {} has a red card, but its CPU weight is not lowered.", raw(record.job)),
                 "Run `systemctl restart burrod-node`, which sets the weights."});
        }
    }
    return problems;
}

} // namespace burro
