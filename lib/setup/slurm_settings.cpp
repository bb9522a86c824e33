#include "burro/setup/slurm_settings.hpp"

#include "burro/policy/priority.hpp"

#include <algorithm>

namespace burro::setup {
namespace {

class SettingsBuilder {
public:
    explicit SettingsBuilder(const Settings& site) : m_site(site) {}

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
    [[nodiscard]] bool site_lists(const std::string& key, std::string_view item) const {
        return contains(split_list(lower(site(key))), item);
    }
    Settings take() { return std::move(m_ours); }

private:
    const Settings& m_site;
    Settings m_ours;
};

void add_resources(SettingsBuilder& out, const Cluster& cluster) {
    Strings replaced{"cr_memory"};
    // A pool needs single threads. Without one, the site's unit stays.
    std::string unit = cluster.pools.empty() ? "CR_Core" : "CR_CPU";
    for (const std::string name : {"CR_CPU", "CR_Core", "CR_Socket"}) {
        replaced.insert(replaced.end(), {lower(name), lower(name) + "_memory"});
        const bool is_sites = out.site_lists("SelectTypeParameters", lower(name)) ||
                              out.site_lists("SelectTypeParameters", lower(name) + "_memory");
        unit = is_sites && cluster.pools.empty() ? name : unit;
    }
    if (!cluster.pools.empty()) {
        replaced.emplace_back("cr_one_task_per_core");
    }
    out.set("SelectType", "select/cons_tres");
    out.extend("SelectTypeParameters", {cluster.policy.memory.enforce ? unit + "_Memory" : unit}, replaced);
    // Other nodes keep the site's default; our partitions carry their own.
    if (cluster.node_count == 1 && cluster.pools.size() == 1) {
        const auto per_cpu = cluster.pools.front().default_memory_per_cpu();
        out.set("DefMemPerNode", "");
        out.set("DefMemPerCPU", per_cpu ? std::to_string(per_cpu->mib()) : "");
    }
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

void add_scheduling(SettingsBuilder& out, const std::vector<Pool>& pools) {
    // All pools have one profile and one way of sharing.
    const Pool& pool =
        *std::ranges::max_element(pools, {}, [](const Pool& each) { return each.policy.batch.long_time; });
    if (!pool.has_external_users()) {
        // Backfill must see past the longest job, or small jobs starve a large one.
        const auto window =
            std::min<long>(std::chrono::ceil<Minutes>(pool.policy.batch.long_time).count() + 1440, 43200);
        out.extend("SchedulerParameters", {"bf_window=" + std::to_string(window)});
        out.extend("PreemptMode", {}, {"gang"});
        return;
    }
    out.set("SchedulerType", "sched/builtin");
    out.extend("SchedulerParameters", {"assoc_limit_stop", "batch_sched_delay=0", "sched_interval=2"});
    if (pool.uses_weights()) {
        // This only lets a higher tier be placed on a lower one's cores. The exemption stops Slurm killing anything.
        out.set("PreemptType", "preempt/partition_prio");
        out.set("PreemptMode", "REQUEUE");
        out.set("PreemptExemptTime", "3650-00:00:00");
        return;
    }
    out.set("PreemptType", "preempt/qos");
    out.set("PreemptMode", "SUSPEND,GANG");
    if (pool.policy.timeslice) {
        out.set("SchedulerTimeSlice", std::to_string(pool.policy.timeslice->count()));
    }
}

void add_priorities(SettingsBuilder& out) {
    out.set("PriorityType", "priority/multifactor");
    out.set("PriorityCalcPeriod", "1");
    out.set("PriorityWeightQOS", std::to_string(priority::interactive));
    out.set("PriorityWeightFairshare", std::to_string(priority::fair_share_weight));
    out.set("PriorityWeightAge", std::to_string(priority::age_weight));
    // Any other factor could lift a job past a higher class.
    for (const char* key :
         {"PriorityWeightAssoc", "PriorityWeightJobSize", "PriorityWeightPartition", "PriorityWeightTRES"}) {
        out.set(key, "");
    }
    out.extend("PriorityFlags", {}, {"no_normal_qos"});
}

void add_enforcement(SettingsBuilder& out, const Cluster& cluster, const Host& host) {
    out.extend("JobSubmitPlugins", {"burro"}, {"burro", "job_submit/burro"});
    if (cluster.needs_accounts() && !out.site_lists("AccountingStorageEnforce", "all")) {
        out.extend("AccountingStorageEnforce", {"associations", "limits", "qos"}, {"none", "0"});
    }
    out.set("EnforcePartLimits", "ALL");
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

void add_conveniences(SettingsBuilder& out, const Policy& policy, const Host& host) {
    // Without it, plain salloc opens its shell beside the job instead of in it.
    out.extend("LaunchParameters", {"use_interactive_step"});
    if (host.has_pmix && (out.site("MpiDefault").empty() || out.site_lists("MpiDefault", "none"))) {
        out.set("MpiDefault", "pmix");
    }
    const auto choice = policy.mail.program;
    if (!host.mail_program.empty() &&
        (choice == MailProgram::burro || (choice == MailProgram::automatic && out.site("MailProg").empty()))) {
        out.set("MailProg", host.mail_program);
    }
}

} // namespace

Settings global_settings(const Cluster& cluster, const Host& host, const Settings& site) {
    SettingsBuilder out(site);
    add_enforcement(out, cluster, host);
    add_resources(out, cluster);
    add_queue_size(out, cluster.policy.queue);
    if (!cluster.pools.empty()) {
        add_scheduling(out, cluster.pools);
        add_priorities(out);
    }
    add_conveniences(out, cluster.policy, host);
    return out.take();
}

Settings cgroup_settings(const Policy& policy) {
    const char* memory = policy.memory.enforce ? "yes" : "no";
    return {{"ConstrainCores", "yes"},
            {"ConstrainDevices", "yes"},
            {"ConstrainRAMSpace", memory},
            {"ConstrainSwapSpace", memory}};
}

} // namespace burro::setup
