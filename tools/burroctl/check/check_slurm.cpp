#include "../apply/live_settings.hpp"
#include "../apply/this_host.hpp"
#include "burro/host/process.hpp"
#include "burro/ipc/paths.hpp"
#include "burro/ipc/published.hpp"
#include "burro/policy/inquiry.hpp"
#include "burro/slurm/accounting.hpp"
#include "burro/slurm/nodes.hpp"
#include "burro/slurm/plugin_file.hpp"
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
    if (run_process({"scontrol", "ping"}).status != 0) {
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
    Problems problems;
    for (const auto plugin : {slurm::Plugin::job_submit, slurm::Plugin::spank}) {
        if (const auto cause = slurm::why_unloadable(plugin, folders); !cause.empty()) {
            problems.push_back({cause + '.', "Build and install slurm-burro against this Slurm."});
        }
    }
    if (!problems.empty()) {
        return problems;
    }
    const Cluster cluster = applied_cluster();
    // The plugin objects to the account in a pool, and to the feature elsewhere.
    const auto answer = run_process(
        {"sbatch", "--test-only", "--constraint=no-such-feature", "--account=no-such-account", "--wrap=true",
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

Problems check_partitions(const Pool& /*rules*/) {
    std::map<std::string, Strings> words_by_partition;
    for (const auto& line : split_list(output_of({"scontrol", "--all", "--oneliner", "show", "partition"}), '\n')) {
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
