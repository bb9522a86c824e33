#include "plan_outside.hpp"

#include "burro/report/report.hpp"
#include "burro/slurm/accounting.hpp"
#include "burro/slurm/limits.hpp"
#include "burro/slurm/session.hpp"
#include "burro/slurm_config/accounting.hpp"
#include "burro/slurm_config/outside.hpp"
#include "burro/slurm_config/slurm_files.hpp"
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
    for (const auto& ours : slurm_config::design_accounting(cluster)) {
        std::erase(holders, ours.name);
    }
    return holders;
}

} // namespace

Strings plan_outside(const Plan& plan, const Cluster& cluster, const Path& slurm_conf,
                     const slurm_config::FileTexts& texts, const People& people) {
    const slurm_config::Host host = inspect_host();
    const auto configuration = [&](const slurm_config::ConfFile& conf, const slurm_config::Settings& settings,
                                   const slurm_config::FileReader& read, const std::optional<Policy>& policy) {
        return slurm_config::Configuration{
            conf,
            {settings, host.slurm},
            slurm_config::ConfFile(Path(slurm_conf).replace_filename("cgroup.conf"), read).globals(),
            slurm_config::value_of(settings, "MailProg"),
            policy && policy->report.append,
            policy ? policy->memory.max_per_process : std::nullopt};
    };
    const slurm_config::ConfFile before(slurm_conf, read_from_disk);
    const slurm_config::ConfFile after(slurm_conf, slurm_config::reader_of(texts));
    const auto applied = cluster_for_reports();
    // A reload also brings in edits that slurmctld has yet to read.
    const bool asks_controller = plan.reload != slurm_config::Reload::none && host.runs_slurmctld;
    const slurm_config::SiteRecords records{
        [&] { return plan.bootstrap ? Strings{} : recent_users_without_accounts(people); },
        [&] { return plan.bootstrap ? Strings{} : sites_holders_of_limits(cluster); }};
    return slurm_config::changes_outside(
        cluster, host, {slurm_conf, slurm_config::site_reader(read_from_disk)},
        configuration(before, asks_controller ? live_settings() : before.globals(), read_from_disk,
                      applied ? std::optional(applied->policy) : std::nullopt),
        configuration(after, after.globals(), slurm_config::reader_of(texts), cluster.policy), records);
}

} // namespace burro
