#include "burro/slurm_config/slurm_settings.hpp"

#include "burro/base/error.hpp"

#include <algorithm>

namespace burro::slurm_config {
namespace {

class SettingsBuilder {
public:
    SettingsBuilder(const Settings& site, SlurmRelease release) : effective(site, release), m_site(site) {}

    const EffectiveSettings effective; ///< The site's.

    void set(const std::string& key, const std::string& value) { m_ours.push_back({key, value}); }

    /// The site's list with `items`. One like "name=value" replaces the site's of that name.
    void extend(const std::string& key, const Strings& items, const Strings& unwanted = {}) {
        const auto name_of = [](const std::string& item) { return lower(item.substr(0, item.find('='))); };
        Strings list = split_list(site(key));
        std::erase_if(list, [&](const std::string& item) { return contains(unwanted, lower(item)); });
        for (const auto& item : items) {
            const auto same = std::ranges::find(list, name_of(item), name_of);
            (same == list.end() ? list.emplace_back() : *same) = item;
        }
        set(key, join(list, ","));
    }

    [[nodiscard]] std::string site(const std::string& key) const { return value_of(m_site, key); }
    Settings take() { return std::move(m_ours); }

private:
    const Settings& m_site;
    Settings m_ours;
};

/// With this much for each CPU, every node outside the pools still runs as many jobs at once as it does now.
Bytes even_share_of_memory(const Cluster& cluster, NodeTable& nodes) {
    Bytes least{~std::uint64_t{}};
    for (const auto& node : nodes.all()) {
        const Machine& machine = node.machine;
        if (cluster.pool_on(machine.name) == nullptr && machine.cpus > 0) {
            least = std::min(least, Bytes::from_mib(machine.memory.mib() / machine.cpus));
        }
        if (least == Bytes{}) {
            throw Error("Slurm counts memory on every node or on none, and slurm.conf gives {} only {}. Give it its "
                        "RealMemory there, or put `enforce: false` under 'memory:' in the policy",
                        machine.name, slurm_size(machine.memory));
        }
    }
    return least;
}

void add_memory(SettingsBuilder& out, const Cluster& cluster, NodeTable& nodes) {
    const EffectiveSettings& site = out.effective;
    const bool counts = cluster.policy.memory.enforce || (!cluster.is_all_pools() && site.counts_memory());
    if (counts != site.counts_memory() || site.word("SelectType") != "cons_tres") {
        const std::string unit = site.allocation_unit();
        out.set("SelectType", "select/cons_tres");
        out.extend("SelectTypeParameters", {counts ? unit + "_Memory" : unit},
                   {"cr_memory", lower(unit), lower(unit) + "_memory"});
    }
    if (cluster.node_count == 1 && cluster.pools.size() == 1) {
        const auto per_cpu = cluster.pools.front().default_memory_per_cpu();
        out.set("DefMemPerNode", "");
        out.set("DefMemPerCPU", per_cpu ? std::to_string(per_cpu->mib()) : "");
    } else if (counts && !site.counts_memory() && cluster.has_site_partitions && !cluster.is_all_pools() &&
               !site.number("DefMemPerCPU") && !site.number("DefMemPerNode")) {
        // Without a default, each job would get all the memory of its nodes.
        out.set("DefMemPerCPU", std::to_string(even_share_of_memory(cluster, nodes).mib()));
    }
}

void add_gpus(SettingsBuilder& out, const Cluster& cluster) {
    if (std::ranges::any_of(cluster.pools, [](const Pool& pool) { return !pool.machine.gpus.empty(); }) ||
        std::ranges::any_of(cluster.partitions, [](const Partition& each) { return !each.most_gpus.empty(); })) {
        out.extend("GresTypes", {"gpu"});
        out.extend("AccountingStorageTRES", {"gres/gpu"});
    }
}

void add_queue_size(SettingsBuilder& out, const Policy::QueueSize& queue) {
    if (queue.max_array) {
        // It limits the index, and arrays often count from 1.
        out.set("MaxArraySize", std::to_string(*queue.max_array + 1));
    }
    if (queue.max_jobs) {
        out.set("MaxJobCount", std::to_string(*queue.max_jobs));
    }
}

void add_scheduling(SettingsBuilder& out, const Cluster& cluster) {
    const EffectiveSettings& site = out.effective;
    // All pools have one profile and one way of sharing.
    const auto longest_of = [](const Pool& each) {
        return std::max(each.policy.batch.long_time, each.longest_personal_time());
    };
    const Pool& pool = *std::ranges::max_element(cluster.pools, {}, longest_of);
    Strings parameters;
    // Backfill must see past the longest job, or small jobs starve a large one. Slurm takes up to 30 days.
    const auto longest = static_cast<std::uint64_t>(std::chrono::ceil<Minutes>(longest_of(pool)).count());
    if (site.word("SchedulerType") == "backfill" && site.backfill_window() <= std::min<std::uint64_t>(longest, 43199)) {
        parameters.push_back(fmt::format("bf_window={}", std::min<std::uint64_t>(longest + 1440, 43200)));
    }
    for (const std::string item : {"batch_sched_delay=0", "sched_interval=2"}) {
        if (cluster.is_all_pools() && !site.scheduler_parameter(split(item, '=').front())) {
            parameters.push_back(item);
        }
    }
    if (pool.uses_gang()) {
        // A member waits for a member at a limit, and would be passed for ever.
        parameters.emplace_back("assoc_limit_stop");
        out.set("PreemptType", "preempt/qos");
        if (site.preemption() == "qos") {
            out.extend("PreemptMode", {"GANG"});
        } else {
            out.set("PreemptMode", "SUSPEND,GANG");
        }
        // It would keep a member waiting for an external job of a high priority.
        Strings kept = split_list(out.site("PreemptParameters"));
        std::erase_if(kept, [](const std::string& item) { return lower(item).starts_with("min_exempt_priority"); });
        out.set("PreemptParameters", join(kept, ","));
        if (pool.policy.timeslice) {
            out.set("SchedulerTimeSlice", std::to_string(pool.policy.timeslice->count()));
        }
    }
    out.extend("SchedulerParameters", parameters);
}

void add_priorities(SettingsBuilder& out) {
    out.set("PriorityType", "priority/multifactor");
    out.set("PriorityCalcPeriod", "1");
    // This keeps members ahead even while the plugin is out.
    out.set("PriorityWeightQOS", std::to_string(4 * fair_share_weight));
    out.set("PriorityWeightFairshare", std::to_string(fair_share_weight));
    out.set("PriorityWeightAge", std::to_string(age_weight));
}

void add_enforcement(SettingsBuilder& out, const Cluster& cluster, const Host& host) {
    out.extend("JobSubmitPlugins", {"burro"}, {"burro", "job_submit/burro"});
    if (cluster.needs_accounts() && !out.effective.lists("AccountingStorageEnforce", "all")) {
        out.extend("AccountingStorageEnforce", {"associations", "limits", "qos"}, {"none", "0"});
    }
    if (cluster.is_all_pools() || !cluster.has_site_partitions) {
        out.set("EnforcePartLimits", "ALL");
    }
    if (host.has_cgroups) {
        out.set("ProctrackType", "proctrack/cgroup");
        out.extend("TaskPlugin", {"task/affinity", "task/cgroup"}, {"task/none", "none", "affinity", "cgroup"});
        out.set("JobAcctGatherType", "jobacct_gather/cgroup");
        out.extend("PrologFlags", {"Contain"});
    } else if (cluster.policy.memory.enforce) {
        out.set("JobAcctGatherType", "jobacct_gather/linux");
        out.extend("JobAcctGatherParams", {"OverMemoryKill"});
    }
}

void add_mail(SettingsBuilder& out, const Cluster& cluster, const Host& host) {
    const auto choice = cluster.policy.mail.program;
    const bool is_free = choice == MailProgram::automatic && out.site("MailProg").empty() && host.has_sendmail &&
                         (cluster.is_all_pools() || cluster.only_reports());
    if (!host.mail_program.empty() && (choice == MailProgram::burro || is_free)) {
        out.set("MailProg", host.mail_program);
    }
}

void add_conveniences(SettingsBuilder& out, const Host& host) {
    // Without it, plain salloc opens its shell beside the job instead of in it.
    out.extend("LaunchParameters", {"use_interactive_step"});
    if (host.has_pmix && out.effective.word("MpiDefault").empty()) {
        out.set("MpiDefault", "pmix");
    }
}

} // namespace

Settings global_settings(const Cluster& cluster, const Host& host, const Settings& site, NodeTable& nodes) {
    SettingsBuilder out(site, host.slurm);
    add_mail(out, cluster, host);
    if (cluster.only_reports()) {
        return out.take();
    }
    add_enforcement(out, cluster, host);
    add_memory(out, cluster, nodes);
    add_gpus(out, cluster);
    add_queue_size(out, cluster.policy.queue);
    if (!cluster.pools.empty()) {
        add_scheduling(out, cluster);
    }
    if (cluster.sets_priorities) {
        add_priorities(out);
    }
    if (cluster.is_all_pools()) {
        add_conveniences(out, host);
    }
    return out.take();
}

Settings cgroup_settings(const Cluster& cluster) {
    Settings settings{{"ConstrainCores", "yes"}, {"ConstrainDevices", "yes"}};
    if (const bool enforces = cluster.policy.memory.enforce; enforces || cluster.is_all_pools()) {
        const char* value = enforces ? "yes" : "no";
        settings.insert(settings.end(), {{"ConstrainRAMSpace", value}, {"ConstrainSwapSpace", value}});
    }
    return settings;
}

} // namespace burro::slurm_config
