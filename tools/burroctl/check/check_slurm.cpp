#include "../apply/live_settings.hpp"
#include "../apply/this_host.hpp"
#include "burro/host/process.hpp"
#include "burro/ipc/control_requests.hpp"
#include "burro/ipc/paths.hpp"
#include "burro/ipc/published.hpp"
#include "burro/policy/inquiry.hpp"
#include "burro/slurm/accounting.hpp"
#include "burro/slurm/nodes.hpp"
#include "burro/slurm/plugin_file.hpp"
#include "burro/slurm/session.hpp"
#include "burro/slurm_config/slurm_settings.hpp"
#include "check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>

namespace burro {
namespace {

using namespace std::chrono_literals;
using Level = Problem::Level;

} // namespace

Problems check_slurm(const Pool& pool) {
    if (run_process({slurm::program("scontrol"), "ping"}).status != 0) {
        return {{"slurmctld does not answer.", "Run `systemctl restart slurmctld`; its log says why it stopped."}};
    }
    if (!pool.machine.name.empty() && !slurm::takes_jobs(pool.machine.name)) {
        return {{fmt::format("The node {} is down or drained.", pool.machine.name),
                 fmt::format("`sinfo -R` says why; then run `scontrol update NodeName={} State=RESUME`.",
                             pool.machine.name),
                 Level::warning}};
    }
    return {};
}

Problems check_plugins(const Pool& /*rules*/) {
    // The installed release counts, because the daemons become that at their next restart.
    const auto folders =
        slurm_config::value_of(slurm_config::ConfFile(required_slurm_conf(), read_from_disk).globals(), "PluginDir");
    const Cluster cluster = applied_cluster();
    Problems problems;
    for (const auto plugin : {slurm::Plugin::job_submit, slurm::Plugin::spank}) {
        const bool is_used = plugin == slurm::Plugin::spank || !cluster.only_reports();
        if (const auto cause = is_used ? slurm::why_unloadable(plugin, folders) : ""; !cause.empty()) {
            problems.push_back({cause + '.', "Build and install slurm-burro against this Slurm."});
        }
    }
    if (!problems.empty() || cluster.only_reports()) {
        return problems;
    }
    // The plugin objects to the account in a pool, and to the feature elsewhere.
    const auto answer =
        run_process({slurm::program("sbatch"), "--test-only", "--constraint=no-such-feature",
                     "--account=no-such-account", "--wrap=true",
                     "--partition=" + (cluster.pools.empty() ? cluster.partitions.front().rules.name
                                                             : cluster.pools.front().policy.batch.partition)},
                    {.environment = environment_with(inquiry_mark)});
    if (answer.err.find("burro: ") == std::string::npos) {
        problems.push_back({fmt::format("slurmctld does not ask the plugin about submissions (JobSubmitPlugins={}).",
                                        slurm_config::value_of(live_settings(), "JobSubmitPlugins")),
                            "Run `burroctl apply`, and then `systemctl restart slurmctld`."});
    }
    return problems;
}

/// A job_submit plugin of the site's runs before ours, and may refuse what the policy allows.
Problems check_submissions(const Pool& /*rules*/) {
    const std::string plugins = slurm_config::value_of(
        slurm_config::ConfFile(required_slurm_conf(), read_from_disk).globals(), "JobSubmitPlugins");
    Problems problems;
    for (const Pool& pool : split_list(plugins).size() > 1 ? applied_cluster().pools : std::vector<Pool>{}) {
        for (const auto& partition : {pool.policy.batch.partition, pool.policy.interactive.partition}) {
            const auto answer = run_process(
                {slurm::program("sbatch"), "--test-only", "--time=1", "--wrap=true", "--partition=" + partition},
                {.environment = environment_with(inquiry_mark)});
            // Ours answers if it is reached.
            if (answer.status != 0 && answer.err.find("burro: ") == std::string::npos) {
                problems.push_back(
                    {fmt::format("A plain job in {} is refused before our plugin sees it: {}", partition,
                                 join(split_list(answer.err, '\n'), " ")),
                     fmt::format("Have your own job_submit plugin ({}) pass the jobs of {}.", plugins, partition),
                     Level::warning});
            }
        }
    }
    return problems;
}

Problems check_port(const Pool& /*rules*/) {
    const auto port = applied_cluster().control_port();
    try {
        if (port) {
            std::ignore =
                control::who_am_i.result(control::exchange(control::Controller::port, control::who_am_i.request(), 5s));
        }
        return {};
    } catch (const Error& error) {
        return {
            {fmt::format("{}.", error.what()), fmt::format("On the controller, see `journalctl -u burrod-control`, and "
                                                           "that nothing else has port {} and no firewall closes it.",
                                                           *port)}};
    }
}

Problems check_partitions(const Pool& /*rules*/) {
    std::map<std::string, Strings> words_by_partition;
    for (const auto& line :
         split_list(output_of({slurm::program("scontrol"), "--all", "--oneliner", "show", "partition"}), '\n')) {
        words_by_partition[line.substr(0, line.find(' '))] = split_list(line, ' ');
    }
    Strings wrong;
    for (const auto& wanted : slurm_config::partitions(applied_cluster(), inspect_host(), {})) {
        const std::string& name = wanted.front().value;
        const Strings& live = words_by_partition["PartitionName=" + name];
        for (const auto& setting : wanted) {
            const bool matters = contains(
                {"State", "MaxTime", "MaxCPUsPerNode", "AllowAccounts", "AllowQos", "OverSubscribe"}, setting.key);
            if (matters && !contains(live, slurm_config::to_line({setting}))) {
                wrong.push_back(fmt::format("{} lacks {}", name, slurm_config::to_line({setting})));
            }
        }
    }
    if (!wrong.empty()) {
        return {{some_of(wrong) + '.', "Run `burroctl apply`, and then `scontrol reconfigure`."}};
    }
    return {};
}

Problems check_summaries(const Pool& pool) {
    // Only the last job to end counts, so that an old fault does not show for ever. It may take a minute.
    const auto applied = std::chrono::floor<Seconds>(
        std::chrono::file_clock::to_sys(std::filesystem::last_write_time(paths::cluster_snapshot())));
    const Timestamp since = std::max(applied, now() - 24h);
    std::mutex mutex;
    std::optional<accounting::JobRecord> last;
    accounting::read_jobs({.since = since, .nodes = pool.machine.name}, [&](accounting::JobRecord& job) {
        const std::lock_guard lock(mutex);
        const bool counts = job.state == JobState::completed && job.start >= since && job.end < now() - 1min &&
                            (job.admin_comment.empty() || job.admin_comment.starts_with("JS1"));
        if (counts && (!last || job.end > last->end)) {
            last = job;
        }
        return accounting::Next::done;
    });
    if (last && last->admin_comment.empty()) {
        return {{fmt::format("Job {} has ended, and has no summary in Slurm's accounting.", last->display_id),
                 "See `journalctl -u burrod-node`, and that plugstack.conf loads spank_burro.so."}};
    }
    return {};
}

} // namespace burro
