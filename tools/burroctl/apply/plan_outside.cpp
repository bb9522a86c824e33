#include "plan_outside.hpp"

#include "burro/report/report.hpp"
#include "burro/setup/accounting.hpp"
#include "burro/setup/outside.hpp"
#include "burro/setup/slurm_files.hpp"
#include "burro/slurm/accounting.hpp"
#include "burro/slurm/limits.hpp"
#include "burro/slurm/session.hpp"
#include "live_settings.hpp"
#include "this_host.hpp"

#include <mutex>
#include <set>

namespace burro {
namespace {

Strings recent_users_without_accounts(const People& people) {
    std::mutex mutex;
    std::set<std::string> users;
    accounting::read_jobs({.since = now() - std::chrono::days{30}}, [&](const accounting::JobRecord& job) {
        const std::scoped_lock lock(mutex);
        if (!people.contains(job.user)) {
            users.insert(printable(job.user));
        }
        return accounting::Next::done;
    });
    return {users.begin(), users.end()};
}

/// An apply that was rolled back leaves the pool's own QOS and accounts behind.
Strings sites_holders_of_limits(const Cluster& cluster) {
    Strings holders = slurm::holders_of_limits();
    for (const auto& ours : setup::design_accounting(cluster)) {
        std::erase(holders, ours.name);
    }
    return holders;
}

} // namespace

Strings plan_outside(const Plan& plan, const Cluster& cluster, const Path& slurm_conf, const setup::FileTexts& texts,
                     const People& people) {
    const setup::Host host = inspect_host();
    const auto configuration = [&](const setup::ConfFile& conf, const setup::Settings& settings,
                                   const setup::FileReader& read, const std::optional<Policy>& policy) {
        return setup::Configuration{conf,
                                    {settings, host.slurm},
                                    setup::ConfFile(Path(slurm_conf).replace_filename("cgroup.conf"), read).globals(),
                                    setup::value_of(settings, "MailProg"),
                                    policy && policy->report.append,
                                    policy ? policy->memory.max_per_process : std::nullopt};
    };
    const setup::ConfFile before(slurm_conf, read_from_disk);
    const setup::ConfFile after(slurm_conf, setup::reader_of(texts));
    const auto applied = cluster_for_reports();
    // A reload also brings in edits that slurmctld has yet to read.
    const bool asks_controller = plan.reload != setup::Reload::none && host.runs_slurmctld;
    const setup::SiteRecords records{
        [&] { return plan.groundwork ? Strings{} : recent_users_without_accounts(people); },
        [&] { return plan.groundwork ? Strings{} : sites_holders_of_limits(cluster); }};
    return setup::changes_outside(
        cluster, host, {slurm_conf, setup::site_reader(read_from_disk)},
        configuration(before, asks_controller ? live_settings() : before.globals(), read_from_disk,
                      applied ? std::optional(applied->policy) : std::nullopt),
        configuration(after, after.globals(), setup::reader_of(texts), cluster.policy), records);
}

} // namespace burro
