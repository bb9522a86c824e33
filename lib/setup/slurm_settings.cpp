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

void add_resources(SettingsBuilder& out, const Pool& pool, bool alone_in_cluster) {
    const auto per_cpu = pool.default_memory_per_cpu();
    out.set("SelectType", "select/cons_tres");
    out.extend("SelectTypeParameters", {per_cpu ? "CR_CPU_Memory" : "CR_CPU"},
               {"cr_cpu", "cr_cpu_memory", "cr_core", "cr_core_memory", "cr_socket", "cr_socket_memory", "cr_memory",
                "cr_one_task_per_core"});
    // Other nodes keep the site's default; our partitions carry their own.
    if (alone_in_cluster) {
        out.set("DefMemPerNode", "");
        out.set("DefMemPerCPU", per_cpu ? std::to_string(per_cpu->mib()) : "");
    }
    if (!pool.machine.gpus.empty()) {
        out.extend("GresTypes", {"gpu"});
        out.extend("AccountingStorageTRES", {"gres/gpu"});
    }
}

void add_scheduling(SettingsBuilder& out, const Pool& pool) {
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

void add_enforcement(SettingsBuilder& out, const Pool& pool, const Host& host) {
    out.extend("JobSubmitPlugins", {"burro"}, {"burro", "job_submit/burro"});
    if (!out.site_lists("AccountingStorageEnforce", "all")) {
        out.extend("AccountingStorageEnforce", {"associations", "limits", "qos"}, {"none", "0"});
    }
    out.set("EnforcePartLimits", "ALL");
    if (host.has_cgroups) {
        out.set("ProctrackType", "proctrack/cgroup");
        out.extend("TaskPlugin", {"task/affinity", "task/cgroup"}, {"task/none", "none", "affinity", "cgroup"});
        out.set("JobAcctGatherType", "jobacct_gather/cgroup");
        out.extend("PrologFlags", {"Contain"});
    } else if (pool.policy.memory.enforce) {
        out.set("JobAcctGatherType", "jobacct_gather/linux");
        out.extend("JobAcctGatherParams", {"OverMemoryKill"});
    }
}

void add_conveniences(SettingsBuilder& out, const Pool& pool, const Host& host) {
    // Without it, plain salloc opens its shell beside the job instead of in it.
    out.extend("LaunchParameters", {"use_interactive_step"});
    if (host.has_pmix && (out.site("MpiDefault").empty() || out.site_lists("MpiDefault", "none"))) {
        out.set("MpiDefault", "pmix");
    }
    const auto choice = pool.policy.mail.program;
    if (!host.mail_program.empty() &&
        (choice == MailProgram::burro || (choice == MailProgram::automatic && out.site("MailProg").empty()))) {
        out.set("MailProg", host.mail_program);
    }
}

struct PartitionPlan {
    std::string name;
    Seconds default_time;
    Seconds max_time;
    Strings accounts;
    Strings qos;
    unsigned layers = 1;
};

/// Every key that matters is spelt out, so that nothing comes from the site's PartitionName=DEFAULT.
Settings partition(const Pool& pool, const PartitionPlan& plan) {
    const bool is_lower = plan.name == pool.lower_partition();
    Settings line{{"PartitionName", plan.name},
                  {"Nodes", pool.machine.name},
                  {"Default", plan.name == pool.policy.batch.partition ? "YES" : "NO"},
                  {"State", is_lower && !pool.uses_weights() ? "DRAIN" : "UP"},
                  {"Hidden", "NO"},
                  {"ExclusiveUser", "NO"},
                  {"PriorityTier", pool.uses_weights() && !is_lower ? "2" : "1"},
                  {"OverSubscribe", "FORCE:" + std::to_string(plan.layers)},
                  {"MaxCPUsPerNode", std::to_string(pool.machine.cpus)},
                  {"DefaultTime", slurm_time(plan.default_time)},
                  {"MaxTime", slurm_time(plan.max_time)},
                  {"AllowAccounts", join(plan.accounts, ",")},
                  {"AllowQos", join(plan.qos, ",")}};
    if (const auto per_cpu = pool.default_memory_per_cpu()) {
        line.push_back({"DefMemPerCPU", std::to_string(per_cpu->mib())});
    }
    if (pool.uses_weights()) {
        line.push_back({"PreemptMode", "REQUEUE"});
    } else if (pool.uses_gang() && plan.name == pool.policy.batch.partition) {
        line.push_back({"QOS", pool.cores_qos()});
    }
    return line;
}

} // namespace

Settings global_settings(const Pool& pool, const Host& host, const Settings& site, bool alone_in_cluster) {
    SettingsBuilder out(site);
    add_enforcement(out, pool, host);
    add_resources(out, pool, alone_in_cluster);
    add_scheduling(out, pool);
    add_priorities(out);
    add_conveniences(out, pool, host);
    return out.take();
}

std::vector<Settings> partitions(const Pool& pool, const Host& host) {
    const auto& batch = pool.policy.batch;
    const auto& interactive = pool.policy.interactive;
    const std::string members = pool.account(UserClass::member);
    const std::string external = pool.account(UserClass::external);
    const std::string external_qos = pool.batch_qos(UserClass::external);

    PartitionPlan main{
        batch.partition, batch.default_time, batch.long_time, {members}, {pool.batch_qos(UserClass::member)}};
    main.qos.push_back(pool.has_external_users() ? external_qos : pool.long_qos());
    if (pool.has_external_users()) {
        main.accounts.push_back(external);
    }
    std::vector<Settings> lines{partition(pool, main)};
    // After a change to time slicing, the lower partition stays for as long as it has jobs.
    if (pool.uses_weights() ||
        (pool.uses_gang() && host.partition_has_jobs && host.partition_has_jobs(pool.lower_partition()))) {
        lines.push_back(
            partition(pool, {pool.lower_partition(), batch.default_time, batch.max_time, {external}, {external_qos}}));
    }
    const Strings names = pool.interactive_partitions();
    for (const auto& name : names) {
        lines.push_back(partition(pool, {name,
                                         interactive.default_time,
                                         interactive.max_time,
                                         {members},
                                         {pool.interactive_qos()},
                                         names.size() > 1 ? 1 : interactive.layers}));
    }
    return lines;
}

Settings cgroup_settings(const Pool& pool) {
    const char* memory = pool.policy.memory.enforce ? "yes" : "no";
    return {{"ConstrainCores", "yes"},
            {"ConstrainDevices", "yes"},
            {"ConstrainRAMSpace", memory},
            {"ConstrainSwapSpace", memory}};
}

} // namespace burro::setup
