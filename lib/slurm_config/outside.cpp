#include "burro/slurm_config/outside.hpp"

#include "burro/base/hosts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace burro::slurm_config {
namespace {

constexpr std::size_t most_named = 20;

class Comparison {
public:
    Comparison(const Configuration& before, const Configuration& after, const Strings& partitions)
        : m_before(before), m_after(after), m_old(before.settings), m_new(after.settings),
          m_partitions(some_of(partitions, most_named)) {}

    void compare_resources() {
        if (m_old.word("SelectType") == "linear" && m_new.word("SelectType") != "linear") {
            say("Jobs in {} get only the CPUs that they ask for and share nodes. Until now each got whole nodes.");
        } else if (m_old.allocation_unit() != m_new.allocation_unit()) {
            say("Jobs in {} are given resources by {} instead of {}.", m_new.allocation_unit(),
                m_old.allocation_unit());
        }
        if (m_old.counts_memory() != m_new.counts_memory()) {
            say(m_new.counts_memory()
                    ? "Slurm counts memory: a job in {} waits until its node has as much free as it asks for."
                    : "Slurm no longer counts memory: jobs in {} may together ask for more than a node has.");
        }
        if (default_memory(m_old) != default_memory(m_new) && m_new.counts_memory()) {
            say("A job in {} that asks for no memory gets {} instead of {}, unless its partition has a default.",
                default_memory(m_new), m_old.counts_memory() ? default_memory(m_old) : "any amount");
        }
        if (kills_for_memory(m_before) != kills_for_memory(m_after)) {
            say(kills_for_memory(m_after) ? "A job in {} that uses more memory than it was given is killed."
                                          : "A job in {} is no longer held to the memory that it was given.");
        }
        for (const auto& [key, what] : {std::pair{"ConstrainCores", "CPUs"}, {"ConstrainDevices", "GPUs"}}) {
            if (!constrains(m_before, key) && constrains(m_after, key)) {
                say("A job in {} can use only the {} that it was given.", what);
            }
        }
        if (m_after.process_memory && m_after.process_memory != m_before.process_memory) {
            say("No process of a job in {} gets more than {} of memory.", slurm_size(*m_after.process_memory));
        }
    }

    void compare_accounts(const Cluster& cluster, const SiteRecords& records) {
        if (!m_old.enforces("associations") && m_new.enforces("associations")) {
            const Strings users = records.users_without_accounts();
            say("Only users with a Slurm account can submit to {}; anyone can get one with `slurm_addme`. {}",
                users.empty() ? "Everyone who has had a job in the last 30 days has one."
                              : fmt::format("These have had a job in the last 30 days, and have none: {}.",
                                            some_of(users, most_named)));
        }
        if (cluster.needs_accounts() && !m_old.enforces("limits") && m_new.enforces("limits")) {
            if (const Strings holders = records.holders_of_limits(); !holders.empty()) {
                say("Limits that Slurm has ignored so far start to hold in {}: those of {}.",
                    some_of(holders, most_named));
            }
        }
        if (!m_old.enforces("qos") && m_new.enforces("qos")) {
            say("A job in {} can have only a QOS that its owner's association lists.");
        }
        if ((m_old.word("EnforcePartLimits") == "all") != (m_new.word("EnforcePartLimits") == "all")) {
            say(m_new.word("EnforcePartLimits") == "all"
                    ? "A job that exceeds the limits of {} is refused instead of left waiting."
                    : "A job that exceeds the limits of {} may be left waiting instead of refused.");
        }
        for (const auto& [key, what] :
             {std::pair{"MaxArraySize", "An array's indices in {} must be below {}, instead of {}."},
              {"MaxJobCount", "Slurm takes jobs for {} until it holds {} in all, instead of {}."}}) {
            if (m_old.number(key) != m_new.number(key)) {
                say(what, m_new.word(key), m_old.word(key));
            }
        }
    }

    void compare_scheduling() {
        if (m_old.word("SchedulerType") != m_new.word("SchedulerType")) {
            say("Jobs in {} are scheduled by sched/{} instead of sched/{}.", m_new.word("SchedulerType"),
                m_old.word("SchedulerType"));
        } else if (m_old.backfill_window() != m_new.backfill_window() && m_new.word("SchedulerType") == "backfill") {
            say("Backfill keeps nodes for a job in {} that is expected to start within {} instead of {} (bf_window).",
                human_duration(Minutes{m_new.backfill_window()}), human_duration(Minutes{m_old.backfill_window()}));
        }
        if (const bool stops = m_new.lists("SchedulerParameters", "assoc_limit_stop");
            stops != m_old.lists("SchedulerParameters", "assoc_limit_stop")) {
            say("A job in {} that waits at a limit {} the jobs behind it (assoc_limit_stop).",
                stops ? "holds up" : "no longer holds up");
        }
        if (m_old.has_gang_scheduler() != m_new.has_gang_scheduler()) {
            say(m_new.has_gang_scheduler()
                    ? "Gang scheduling is on: jobs in {} that share a core take turns, and one can be suspended for "
                      "a job in a partition of a higher PriorityTier on its node."
                    : "Gang scheduling is off: jobs in {} are no longer suspended in turns.");
        }
        if (m_old.preemption() != m_new.preemption()) {
            say("Jobs in {} are {}. Until now they were {}.", preempted(m_new), preempted(m_old));
        }
        if (m_old.priority_weights() != m_new.priority_weights()) {
            say("Waiting jobs in {} are ordered by {} instead of {}.", order(m_new), order(m_old));
        }
    }

    void compare_launch(const Host& host) {
        if (m_old.word("ProctrackType") != m_new.word("ProctrackType") ||
            m_old.word("JobAcctGatherType") != m_new.word("JobAcctGatherType") ||
            (!m_old.lists("PrologFlags", "contain") && m_new.lists("PrologFlags", "contain"))) {
            say(host.has_cgroups ? "Jobs in {} are tracked and measured by cgroups, which all of their nodes must have."
                                 : "Jobs in {} are measured by polling their processes.");
        }
        if (!m_old.lists("TaskPlugin", "affinity") && m_new.lists("TaskPlugin", "affinity")) {
            say("srun binds the tasks of a job in {} to its CPUs.");
        }
        if (m_old.word("MpiDefault") != m_new.word("MpiDefault")) {
            say("srun in {} starts programs with --mpi={} instead of {}.", or_none(m_new.word("MpiDefault")),
                or_none(m_old.word("MpiDefault")));
        }
        if (const bool is_inside = m_new.lists("LaunchParameters", "use_interactive_step");
            is_inside != m_old.lists("LaunchParameters", "use_interactive_step")) {
            say("salloc in {} opens its shell {}.", is_inside ? "inside the job" : "where it was run");
        }
        if (const bool is_ours = m_after.mail_program == host.mail_program;
            !host.mail_program.empty() && is_ours != (m_before.mail_program == host.mail_program)) {
            say(is_ours ? "Mail about jobs in {} is sent by burro-mail, with their report for local users and the "
                          "policy's mail.domains."
                        : "Mail about jobs in {} is sent by Slurm's own MailProg, without their report.");
        }
        if (!m_before.appends_reports && m_after.appends_reports) {
            say("The output of each batch job in {} ends with an efficiency report, unless the policy has `report: "
                "{{append: false}}`.");
        }
    }

    Strings sentences;

private:
    /// The first field is for the partitions.
    template <typename... Args>
    void say(std::string_view format, const Args&... args) {
        sentences.push_back(fmt::format(fmt::runtime(format), m_partitions, args...));
    }

    static std::string or_none(const std::string& word) { return word.empty() ? "none" : word; }

    static std::string default_memory(const EffectiveSettings& settings) {
        const auto per_cpu = settings.number("DefMemPerCPU");
        const auto per_node = settings.number("DefMemPerNode");
        return per_cpu    ? fmt::format("{}M a CPU", *per_cpu)
               : per_node ? fmt::format("{}M a node", *per_node)
                          : "all of its nodes' memory";
    }

    static bool constrains(const Configuration& config, const char* key) {
        return config.settings.lists("TaskPlugin", "cgroup") &&
               equals_ignoring_case(value_of(config.cgroups, key), "yes");
    }

    static bool kills_for_memory(const Configuration& config) {
        return constrains(config, "ConstrainRAMSpace") ||
               config.settings.lists("JobAcctGatherParams", "overmemorykill");
    }

    static std::string preempted(const EffectiveSettings& settings) {
        const std::string type = settings.preemption();
        return type.empty()    ? "never preempted"
               : type == "qos" ? "preempted only as their QOS say"
                               : "preempted for partitions of a higher PriorityTier";
    }

    static std::string order(const EffectiveSettings& settings) {
        return settings.priority_weights().empty() ? "their time of submission" : to_line(settings.priority_weights());
    }

    const Configuration& m_before;
    const Configuration& m_after;
    const EffectiveSettings& m_old;
    const EffectiveSettings& m_new;
    std::string m_partitions;
};

const Settings* line_of(const ConfFile& conf, const std::string& partition) {
    const auto found = std::ranges::find_if(conf.lines(), [&](const ConfLine* line) {
        return line->starts_with("PartitionName") && line->settings.front().value == partition;
    });
    return found == conf.lines().end() ? nullptr : &(*found)->settings;
}

void compare_partition(const Cluster& cluster, const std::string& name, const Strings& nodes, const ConfFile& site,
                       const ConfFile& before, Strings& sentences) {
    const Settings* old_line = line_of(before, name);
    if (cluster.partition_named(name) != nullptr && old_line != nullptr && line_of(site, name) != nullptr &&
        *old_line == *line_of(site, name)) {
        sentences.push_back(fmt::format("The policy's partition {} replaces yours, so these no longer hold: {}.", name,
                                        to_line({old_line->begin() + 1, old_line->end()})));
    }
    for (const Pool& pool : cluster.pools) {
        if (std::ranges::binary_search(nodes, pool.machine.name) &&
            line_of(before, pool.policy.interactive.partition) == nullptr) {
            sentences.push_back(
                fmt::format("A job in {} cannot run on {} beside the pool's jobs, and cannot preempt them.", name,
                            pool.machine.name));
        }
    }
}

void compare_nodes(const std::set<std::string>& names, NodeTable& before, NodeTable& after, Strings& sentences) {
    for (const auto& [key, what] :
         {std::pair{"ThreadsPerCore", "Jobs on {} get whole cores, with all of their threads."},
          {"Weight", "Slurm fills plainer nodes before {}."}}) {
        Strings changed;
        std::ranges::copy_if(names, std::back_inserter(changed), [&, key = key](const std::string& name) {
            return before.named(name) != nullptr && after.named(name) != nullptr &&
                   before.named(name)->number(key) < after.named(name)->number(key);
        });
        if (!changed.empty()) {
            sentences.push_back(fmt::format(fmt::runtime(what), compress_hosts(changed)));
        }
    }
}

} // namespace

Strings changes_outside(const Cluster& cluster, const Host& host, const ConfFile& site, const Configuration& before,
                        const Configuration& after, const SiteRecords& records) {
    Strings sentences;
    if (host.slurm.crashes_under_gang() && after.settings.has_gang_scheduler() &&
        !before.settings.has_gang_scheduler()) {
        sentences.push_back(fmt::format(
            "Under `sharing: timeslice`, slurmctld {}.{:02}.{} can crash after a suspended job is cancelled, "
            "which stops the whole cluster. `sharing: weighted` is safe.",
            host.slurm.year, host.slurm.month, host.slurm.patch));
    }
    NodeTable old_nodes(before.slurm_conf);
    NodeTable new_nodes(after.slurm_conf);
    Strings partitions;
    std::set<std::string> site_nodes;
    for (const auto& [name, nodes] : new_nodes.partitions_in(after.slurm_conf)) {
        if (cluster.pool_of_partition(name) == nullptr && line_of(before.slurm_conf, name) != nullptr) {
            partitions.push_back(name);
            compare_partition(cluster, name, nodes, site, before.slurm_conf, sentences);
            site_nodes.insert(nodes.begin(), cluster.partition_named(name) == nullptr ? nodes.end() : nodes.begin());
        }
    }
    if (partitions.empty()) {
        return sentences;
    }
    if (const auto old_one = before.slurm_conf.default_partition();
        contains(partitions, old_one) && old_one != after.slurm_conf.default_partition()) {
        sentences.push_back(fmt::format("A job that names no partition goes to {} instead of {}.",
                                        after.slurm_conf.default_partition(), old_one));
    }
    compare_nodes(site_nodes, old_nodes, new_nodes, sentences);

    Comparison comparison(before, after, partitions);
    comparison.compare_accounts(cluster, records);
    comparison.compare_resources();
    comparison.compare_scheduling();
    comparison.compare_launch(host);
    sentences.insert(sentences.end(), comparison.sentences.begin(), comparison.sentences.end());
    return sentences;
}

} // namespace burro::slurm_config
