#pragma once

#include "burro/policy/policy_file.hpp"
#include "key_values.hpp"

// Every key of burro.yaml. The parser, the snapshot and the manual's reference all follow from these tables, so a new
// key needs only a member of the same name and a row here.
namespace burro {

struct Key {
    enum class Scope {
        anywhere,
        cluster,   ///< Slurm has it once, so no pool can have its own.
        all_pools, ///< Likewise, and it needs a pool.
        any_pool,  ///< It needs a pool. Outside `pools:`, it is for each that has none of its own.
        one_pool,  ///< It differs from pool to pool.
    };

    std::string_view name;
    Scope scope{};
    std::string_view usual; ///< Its default, in words.
    std::string_view meaning;
};

/// Calls visit(key, member, read). `read` is generic, so a program that never calls it links no YAML.
#define KEY(name, scope, value, usual, meaning)                                                                        \
    visit(Key{#name, Key::Scope::scope, usual, meaning}, p.name, [&](const auto& n) { return value; })

// clang-format off
void for_each_key(Policy& p, auto&& visit) {
    using namespace std::chrono_literals;
    KEY(version, cluster, number_of(n, 1, 1),
        "`1`", "The format of the file.");
    KEY(profile, cluster, parse_profile(text_of(n)),
        "required for a pool", "`reports`, `public`, `project` or `open-project`.");
    KEY(pool, cluster, name_from(lower(text_of(n)), "_-"),
        "`burro`",
        "The start of the names of the QOS and accounts. Accounting history keeps these names, so choose it "
        "once.");
    KEY(help, anywhere, text_of(n),
        "none", "Where users get help. It is shown in reports, and to users who have no account.");
    KEY(admins, anywhere, list_of(n),
        "none",
        "Users, and groups written as `'@name'`. Like root, they have no login limits or quotas. They may "
        "give cards, and are told of jobs that a reboot would stop.");
    KEY(node.name, one_pool, name_from(text_of(n), "._-"),
        "the only node, or this host", "The pool's node in slurm.conf.");
    KEY(node.memory, one_pool, memory_of(n),
        "as in slurm.conf", "The memory that jobs may use.");
    KEY(node.gpus, one_pool, number_of(n, 1, 64),
        "as in slurm.conf", "How many GPUs the node has, from `/dev/nvidia0` on, if slurm.conf gives it none.");
    KEY(project.groups, any_pool, list_of(n),
        "required for `open-project`", "The Unix groups whose users are members.");
    KEY(project.heads, any_pool, list_of(n),
        "none", "Users who may run `burroctl member`. They are members.");
    KEY(limits.member.cpus, any_pool, number_of(n, 1, 1'000'000),
        "none", "How many CPUs the running jobs of one member may hold together.");
    KEY(limits.member.gpus, any_pool, number_of(n, 0, 1'000'000),
        "none", "How many GPUs the running jobs of one member may hold together.");
    KEY(limits.member.jobs, any_pool, number_of(n, 1, 1'000'000),
        "none", "How many jobs of one member run at once.");
    KEY(limits.external.cpus, any_pool, number_of(n, 1, 1'000'000),
        "none", "How many CPUs the running jobs of one external user may hold together.");
    KEY(limits.external.gpus, any_pool, number_of(n, 0, 1'000'000),
        "none", "How many GPUs the running jobs of one external user may hold together.");
    KEY(limits.external.jobs, any_pool, number_of(n, 1, 1'000'000),
        "none", "How many jobs of one external user run at once.");
    KEY(users, any_pool, exceptions_of(n),
        "none", "Exceptions and blocks, by user name; see below.");
    KEY(sharing, all_pools, one_of<Sharing>(text_of(n), {{"timeslice", Sharing::timeslice}, {"weighted", Sharing::weighted}}),
        "`weighted`", "How members' and external jobs share a core: `weighted` or `timeslice`.");
    KEY(timeslice, all_pools, duration_of(n, 5s, 18h),
        "Slurm's `SchedulerTimeSlice`", "The length of a time slice.");
    KEY(weighted.member_share, any_pool, member_share_of(n),
        "`90%`", "The members' part of a contended core, from 50% to 99%.");
    KEY(weighted.max_stretch, any_pool, number_of(n, 1, 20),
        "`10`", "A slowed job's time limit grows to at most this many times what it asked for.");
    KEY(batch.partition, one_pool, name_from(text_of(n), "_-"),
        "`batch`", "The name of the batch partition.");
    KEY(batch.default_time, any_pool, time_limit_of(n),
        "`2d`", "The time limit of a batch job that has no `-t`.");
    KEY(batch.max_time, any_pool, time_limit_of(n),
        "`2d`", "The longest time limit of an external job, or of a job without `--qos=long`.");
    KEY(batch.long_time, any_pool, time_limit_of(n),
        "`7d`", "The longest time limit of a member's job, or of a job with `--qos=long`.");
    KEY(interactive.partition, one_pool, name_from(text_of(n), "_-"),
        "`interactive`", "The name of the interactive partition.");
    KEY(interactive.default_time, any_pool, time_limit_of(n),
        "`2h`", "The time limit of a `sinter` session or interactive job that has no `-t`.");
    KEY(interactive.max_time, any_pool, time_limit_of(n),
        "`8h`", "The longest time limit of an interactive job.");
    KEY(interactive.layers, any_pool, number_of(n, 1, 8),
        "`2`", "How many interactive jobs may share a CPU, up to 8.");
    KEY(memory.enforce, cluster, boolean_of(n),
        "`true`; `false` for `project`", "Whether Slurm counts and enforces memory.");
    KEY(memory.default_per_cpu, any_pool, memory_of(n),
        "the node's memory / (layers + 1) / its CPUs",
        "The memory of a job that asks for none. By default, full batch and interactive partitions fit "
        "together.");
    KEY(memory.external_share, any_pool, memory_share_of(n, p.memory.external_total),
        "`50%`", "The memory of all external jobs together, as a percentage of the node's or as a size.");
    KEY(memory.reclaim, any_pool, boolean_of(n),
        "`false`", "Whether external jobs are also preempted for a member's job that lacks their memory.");
    KEY(memory.max_per_process, cluster, memory_of(n),
        "none", "The most private memory that one process of a job may have.");
    KEY(gpu.reclaim_grace, any_pool, duration_of(n, 0s, 24h),
        "`0`", "How long an external job runs on after it is told that a member wants its GPU or memory.");
    KEY(gpu.max_lead, any_pool, duration_of(n, 0s, 24h * 365),
        "`12h`", "How long a member's pending CPU job lets GPU jobs go first.");
    KEY(gpu.idle_after, anywhere, duration_or_off(n, 5s),
        "`off`", "How long all of a job's GPUs may be idle, while another job waits for one, before it is warned.");
    KEY(gpu.idle_grace, anywhere, duration_of(n, 0s, 24h),
        "`15m`", "How long after that warning the job is cancelled, if nothing has changed.");
    KEY(gpu.idle_cancels, anywhere, boolean_of(n),
        "`true`", "With `false`, such a job is only warned and logged.");
    KEY(default_partition, cluster, name_from(text_of(n), "_-"),
        "the site's, or the pool's", "The partition of a job that has no `-p`.");
    KEY(queue.max_array, cluster, number_of(n, 1, 4'000'000),
        "Slurm's 1000", "The highest index of a job array.");
    KEY(queue.max_jobs, cluster, number_of(n, 100, 10'000'000),
        "Slurm's, or five full arrays",
        "`MaxJobCount`. External jobs may be two fifths of it, split among the pools, so that members can "
        "always submit.");
    KEY(control.port, cluster, number_of(n, 1024, 65535),
        "`6821`, or the next that Slurm leaves free", "The port on which the controller's `burrod` takes requests from other hosts.");
    KEY(logins.cpu, any_pool, is_off(n) ? std::nullopt : std::optional(cores_of(n)),
        "`0.75`", "How many cores each user gets outside Slurm, or `off`. `75%` is the same.");
    KEY(logins.memory, any_pool, login_memory_of(n, p.logins.limit_memory),
        "3/4 of what Slurm does not have", "The memory of all logins together, or `off`.");
    KEY(logins.open_gpus, any_pool, open_gpus_of(n),
        "those with a monitor", "Slurm's GPUs that logins may still open: device files, `[]` or `all`.");
    KEY(logins.cron, any_pool, boolean_of(n),
        "`false`", "Whether `pam_systemd.so` is added for cron and at, so that their jobs count as logins.");
    KEY(logins.hint_after, any_pool, duration_or_off(n, 2s),
        "`30s`", "How long a login stays at its CPU limit before it is told of `sinter`, or `off`.");
    KEY(reboots.window, any_pool, duration_or_off(n, 2min),
        "`30m`",
        "The length of the reservation around a scheduled reboot. `off` also turns off the requeueing at a "
        "shutdown.");
    KEY(disks.project, any_pool, paths_of(n),
        "`[/project*]`", "The folders that only members may enter under `open-project`, or `off`.");
    KEY(disks.scratch, any_pool, paths_of(n),
        "`[/scratch*]`", "The folders on whose filesystems external users share a quota, or `off`.");
    KEY(disks.external_share, any_pool, share_of(n, p.disks.external_total),
        "4%, at least 2 TB, at most half", "That quota, for each filesystem, as a percentage or a size.");
    KEY(disks.quotas, anywhere, quotas_of(n),
        "none", "A quota for each user, by folder, as in `{/home: 50G, /scratch*: 1T}`.");
    KEY(disks.expire, anywhere, expiries_of(n),
        "none", "By folder, how long a file may lie unused before it is removed, as in `{/public: 30d}`.");
    KEY(cards.cpu, any_pool, cores_of(n),
        "`0.75`", "From this many cores on, an interactive job's use counts as heavy.");
    KEY(cards.yellow_after, any_pool, duration_or_off(n, 10s),
        "`10m`", "How long heavy use with nobody at the keyboard lasts before a yellow card, or `off`.");
    KEY(cards.red_after, any_pool, duration_or_off(n, 2s),
        "`off`", "How much more such use earns an automatic red card.");
    KEY(cards.calm_after, any_pool, duration_of(n, 2s, 24h),
        "`2m`", "How long a job must go without heavy use before its card is lifted.");
    KEY(cards.gpu_reminder, any_pool, duration_or_off(n, 10s),
        "`1h`", "How long an interactive job with a GPU is idle before it is reminded, or `off`.");
    KEY(report.append, anywhere, boolean_of(n),
        "`true`", "Whether a batch job's log ends with its report.");
    KEY(mail.program, cluster, one_of<MailProgram>(text_of(n), {{"auto", MailProgram::automatic}, {"burro", MailProgram::burro}, {"site", MailProgram::site}}),
        "`auto`",
        "`auto` makes `burro-mail` the `MailProg` if slurm.conf names none, and every node is in a pool or the profile is `reports`. "
        "`burro` always does, and `site` never does.");
    KEY(mail.domains, cluster, domains_of(n),
        "any, without the report",
        "The domains that mail may go to, with the report. A subdomain must be listed itself.");
    KEY(mail.from, cluster, name_from(text_of(n), "@.+_-"),
        "the mail server's choice", "The sender's address.");
    KEY(web.enable, cluster, boolean_of(n),
        "`false`", "Whether the status page is served.");
    KEY(web.listen, cluster, address_of(n),
        "`127.0.0.1:9310`", "The address of the page.");
    KEY(metrics.enable, cluster, boolean_of(n),
        "`false`", "Whether metrics for Prometheus are served.");
    KEY(metrics.listen, cluster, address_of(n),
        "`127.0.0.1:9306`", "The address of the metrics.");
    KEY(metrics.token_file, cluster, absolute_path(text_of(n)),
        "required for metrics", "The file with the token that a scraper must send.");
    KEY(prometheus.url, cluster, url_of(n),
        "none", "A Prometheus server that `promseff` may ask about jobs.");
    KEY(prometheus.token_file, cluster, absolute_path(text_of(n)),
        "none", "The file with the token for that server.");
}

void for_each_key(PartitionRules& p, auto&& visit) {
    using Takes = PartitionRules::Takes;
    KEY(nodes, anywhere, hosts_of(n),
        "required", "Nodes or NodeSets of slurm.conf, or `all` that are in no pool.");
    KEY(takes, anywhere, one_of<Takes>(text_of(n), {{"any", Takes::any}, {"batch", Takes::batch}, {"interactive", Takes::interactive}}),
        "`any`",
        "`batch` or `interactive` admits only such jobs. A job is interactive if it has no script. Only the "
        "plugin enforces this.");
    KEY(groups, anywhere, names_of(n, "._-@"),
        "everyone", "The Unix groups that may use the partition (`AllowGroups`).");
    KEY(default_time, anywhere, time_limit_of(n),
        "`max_time`", "The time limit of a job that has no `-t` (`DefaultTime`).");
    KEY(max_time, anywhere, time_limit_of(n),
        "none", "The longest time limit (`MaxTime`).");
    KEY(default_memory_per_cpu, anywhere, memory_of(n),
        "the least that a CPU has on any of its nodes",
        "The memory of a job that asks for none (`DefMemPerCPU`).");
    KEY(max_nodes, anywhere, number_of(n, 1, 1'000'000),
        "none", "The most nodes that one job may have (`MaxNodes`).");
    KEY(whole_nodes, anywhere, boolean_of(n),
        "`false`", "Whether every job gets whole nodes, with their GPUs (`OverSubscribe=EXCLUSIVE`).");
    KEY(gpu_required, anywhere, boolean_of(n),
        "`false`", "Whether a job without a GPU is refused (`MinTRES` of the partition's QOS).");
    KEY(max_gpus, anywhere, number_of(n, 1, 1'000'000),
        "none", "The most GPUs that one job may have (`MaxTRES` of that QOS).");
    KEY(max_jobs_per_user, anywhere, number_of(n, 1, 1'000'000),
        "none", "How many of a user's jobs run at once (`MaxJobsPU` of that QOS). More stay pending.");
}

void for_each_key(PersonalLimits& p, auto&& visit) {
    KEY(until, anywhere, end_of_day(n),
        "for ever", "The last day of the exception or block, as in `2027-03-31`.");
    KEY(blocked, anywhere, boolean_of(n),
        "`false`", "Whether the user can neither submit nor start jobs. Running jobs go on.");
    KEY(cpus, anywhere, number_of(n, 1, 1'000'000),
        "that of the user's class", "How many CPUs the user's running jobs may hold together.");
    KEY(gpus, anywhere, number_of(n, 0, 1'000'000),
        "that of the user's class", "How many GPUs they may hold together.");
    KEY(jobs, anywhere, number_of(n, 1, 1'000'000),
        "that of the user's class", "How many of them run at once.");
    KEY(max_time, anywhere, time_limit_of(n),
        "that of the user's class", "The longest time limit of a batch job.");
}

void for_each_key(NodeRules& p, auto&& visit) {
    KEY(features, anywhere, names_of(n, "._-"),
        "none", "Features to add to those in slurm.conf.");
    KEY(gpus, anywhere, gpu_counts_of(n),
        "none",
        "A number, a model, `MODEL:NUMBER` or a list of those, from `/dev/nvidia0` on, for nodes that have no"
        " GPUs in slurm.conf.");
}
// clang-format on

#undef KEY

/// What the parser works out beside the keys. The snapshot holds these too.
void for_each_derived(Policy& p, auto&& visit) {
    visit("is_pool", p.is_pool);
    visit("memory.external_total", p.memory.external_total);
    visit("logins.limit_memory", p.logins.limit_memory);
    visit("disks.external_total", p.disks.external_total);
}

void for_each_derived(PersonalLimits& /*p*/, auto&& /*visit*/) {}

void for_each_derived(PartitionRules& p, auto&& visit) {
    visit("name", p.name);
}

} // namespace burro
