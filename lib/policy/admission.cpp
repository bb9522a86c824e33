#include "burro/policy/admission.hpp"

#include "burro/policy/sorted_queue.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace burro {
namespace {

using Objection = std::optional<std::string>;

/// The kinds of partition in a request's list.
struct Partitions {
    bool batch = false;
    bool interactive = false;
    bool foreign = false;

    [[nodiscard]] bool ours() const { return batch || interactive; }
    bool operator==(const Partitions&) const = default;
};

Partitions partitions_of(const Pool& pool, const JobRequest& request) {
    Partitions kinds;
    for (const auto& name : split_list(request.partition.value_or(""))) {
        (pool.is_batch(name) ? kinds.batch : pool.is_interactive(name) ? kinds.interactive : kinds.foreign) = true;
    }
    kinds.batch |= kinds == Partitions{};
    return kinds;
}

/// Where a job runs and what follows from that.
struct JobClass {
    const Pool& pool;
    UserClass user;
    bool interactive;
    bool asks_long;
    PersonalLimits own;

    [[nodiscard]] bool is_external() const { return user == UserClass::external; }
    [[nodiscard]] bool is_long() const { return asks_long && !interactive && !pool.has_external_users(); }

    [[nodiscard]] std::string qos() const {
        return interactive ? pool.interactive_qos() : is_long() ? pool.long_qos() : pool.batch_qos(user);
    }

    [[nodiscard]] Seconds time_limit() const {
        const Seconds usual = own.max_time.value_or(pool.batch_time_limit(user));
        return interactive ? pool.policy.interactive.max_time : is_long() ? pool.policy.batch.long_time : usual;
    }
};

Objection check_identity(const JobClass& job_class, const JobRequest& request) {
    const Pool& pool = job_class.pool;
    const auto& batch = pool.policy.batch;
    if (job_class.interactive && job_class.is_external()) {
        return fmt::format("'{}' is for members of the project. For a shell, run `sinter -p {}`; it may be slowed or "
                           "reclaimed for a member.",
                           pool.policy.interactive.partition, batch.partition);
    }
    if (job_class.interactive && request.is_array) {
        return fmt::format("'{}' is for sessions, and takes no arrays. Use -p {}.", pool.policy.interactive.partition,
                           batch.partition);
    }
    if (const auto account = request.account.value_or("");
        !account.empty() && !equals_ignoring_case(account, pool.account(job_class.user))) {
        return fmt::format("your jobs here use the account '{}', not '{}'. Leave out --account.",
                           pool.account(job_class.user), printable(account));
    }
    if (job_class.asks_long && job_class.is_external()) {
        return fmt::format("--qos=long is for members; an external job may run for at most {}. Leave out --qos and "
                           "use -t {}.",
                           human_duration(batch.max_time), slurm_time(batch.max_time));
    }
    const auto qos = lower(request.qos.value_or(""));
    if (!qos.empty() && qos != "normal" && !job_class.asks_long && qos != job_class.qos()) {
        return fmt::format("this job gets the QOS '{}', not '{}'. Leave out --qos.", job_class.qos(), printable(qos));
    }
    return std::nullopt;
}

Objection check_shape(const Machine& machine, const JobRequest& request) {
    if (request.exclusive) {
        return fmt::format("--exclusive would lock everyone else out of this shared machine. Ask for what the job "
                           "uses; -n {} is every CPU. Parsl adds --exclusive unless it has exclusive=False.",
                           machine.cpus);
    }
    if (request.reserves_cores) {
        return "--core-spec and --thread-spec take the whole machine, which is shared. Ask for CPUs with -n or -c.";
    }
    if (request.heterogeneous) {
        return "a heterogeneous job can never start on one node. Ask for the sum in one job, and split it with srun.";
    }
    const auto node_list = request.node_list.value_or("");
    if (request.nodes.value_or(1) > 1 || (!node_list.empty() && node_list != machine.name)) {
        return fmt::format("there is 1 node here, {}. Leave out -N and -w, and ask for up to {} CPUs with -n.",
                           machine.name, machine.cpus);
    }
    return std::nullopt;
}

Objection check_gpus(const Machine& machine, const GpuList& wanted) {
    if (wanted.names_a_fraction) {
        return "a GPU belongs to one job at a time here, so shard and mps are not offered. Use --gres=gpu:1.";
    }
    for (const auto& [model, count] : wanted.gpus) {
        const auto present = machine.gpus.find(model);
        const unsigned available = model.empty()                   ? total(machine.gpus)
                                   : present == machine.gpus.end() ? 0
                                                                   : present->second;
        if (count <= available) {
            continue;
        }
        if (machine.gpus.empty()) {
            return fmt::format("{} has no GPU. Leave out --gres and --gpus.", machine.name);
        }
        if (!model.empty() && available == 0) {
            return fmt::format("{} has no GPU of the model '{}'. Leave out the model: use --gres=gpu:{}.", machine.name,
                               printable(model), std::min<std::uint64_t>(count, total(machine.gpus)));
        }
        const auto kind = model.empty() ? "" : fmt::format(" of the model '{}'", printable(model));
        return fmt::format("{} has {}{}, and the job asks for {}. Use at most --gres=gpu:{}.", machine.name,
                           pluralise(available, "GPU"), kind, count,
                           model.empty() ? std::to_string(available) : fmt::format("{}:{}", model, available));
    }
    return std::nullopt;
}

Objection check_size(const JobClass& job_class, const JobRequest& request, const Demand& demand) {
    const Machine& machine = job_class.pool.machine;
    if (auto objection = check_gpus(machine, demand.gres)) {
        return objection;
    }
    if (demand.cpus > machine.cpus) {
        const unsigned most =
            machine.cpus / static_cast<unsigned>(demand_of({.tasks = machine.threads_per_core,
                                                            .threads_per_core = request.threads_per_core,
                                                            .tasks_per_core = request.tasks_per_core},
                                                           job_class.pool)
                                                     .cpus /
                                                 machine.threads_per_core);
        const unsigned per_task = request.cpus_per_task.value_or(1);
        const std::string fitting = per_task <= 1     ? fmt::format("-n {}", most)
                                    : per_task > most ? fmt::format("-n 1 -c {}", most)
                                                      : fmt::format("-n {} -c {}", most / per_task, per_task);
        return fmt::format("a job may use at most {}, and this one asks for {}{}. Use at most {}.",
                           pluralise(machine.cpus, "CPU"), demand.cpus,
                           machine.threads_per_core > 1 ? ", since it gets whole cores" : "", fitting);
    }
    for (const auto& [name, count] : demand.gres.others) {
        if (const auto present = machine.other_gres.find(name);
            present != machine.other_gres.end() && count > present->second) {
            return fmt::format("{0} has {1} of '{2}', and the job asks for {3}. Use at most --gres={2}:{1}.",
                               machine.name, present->second, name, count);
        }
    }
    const bool capped = job_class.is_external() && job_class.pool.policy.memory.enforce;
    const Bytes limit = capped ? job_class.pool.memory_limit(job_class.user) : machine.memory;
    if (demand.memory && *demand.memory > limit) {
        return fmt::format("{0} at most {1} of memory, and this job {2} {3}. Use at most --mem={1}.",
                           capped ? "all external jobs together may hold" : "a job may use", slurm_size(limit),
                           request.memory ? "asks for" : "would by default get", slurm_size(*demand.memory));
    }
    return std::nullopt;
}

Objection check_personal_limits(const JobClass& job_class, const Demand& demand) {
    const PersonalLimits& own = job_class.own;
    const std::string& help = job_class.pool.policy.help;
    if (own.blocked) {
        return fmt::format("the admin has blocked your jobs on {}.{}", job_class.pool.machine.name,
                           help.empty() ? "" : " Help: " + help);
    }
    if (own.gpus && total(demand.gres.gpus) > *own.gpus) {
        return *own.gpus == 0
                   ? "your jobs may use no GPU here. Leave out --gres and --gpus."
                   : fmt::format(
                         "your jobs may hold {} at a time, and this one asks for {}. Use at most --gres=gpu:{}.",
                         pluralise(*own.gpus, "GPU"), total(demand.gres.gpus), *own.gpus);
    }
    if (own.cpus && demand.cpus > *own.cpus) {
        return fmt::format("your jobs may hold {} at a time, and this one asks for {}. Use at most -n 1 -c {}.",
                           pluralise(*own.cpus, "CPU"), demand.cpus, *own.cpus);
    }
    return std::nullopt;
}

Objection check_time(const JobClass& job_class, Minutes needed) {
    if (needed <= job_class.time_limit()) {
        return std::nullopt;
    }
    const auto& batch = job_class.pool.policy.batch;
    const bool long_helps =
        !job_class.interactive && !job_class.pool.has_external_users() && job_class.time_limit() < batch.long_time;
    const char* kind = job_class.interactive     ? "an interactive job"
                       : job_class.is_external() ? "an external job"
                                                 : "a batch job";
    return fmt::format(
        "{}{}.", too_long(kind, job_class.time_limit(), needed),
        long_helps ? fmt::format(", or --qos=long for up to {} at a lower priority", human_duration(batch.long_time))
                   : "");
}

Decision admit(const Pool& pool, UserClass user, bool interactive, const JobRequest& request) {
    if (!pool.has_external_users()) {
        user = UserClass::member;
    }
    const auto qos = lower(request.qos.value_or(""));
    const JobClass job_class{pool, user, interactive, qos == "long" || qos == pool.long_qos(),
                             pool.limits_of(request.owner.value_or(Uid::root), user, request.submitted)};
    const Demand demand = demand_of(request, pool);
    const Seconds usual = std::min(job_class.time_limit(),
                                   interactive ? pool.policy.interactive.default_time : pool.policy.batch.default_time);
    const Minutes time_min = request.time_min.value_or(Minutes{0});
    const Minutes time_limit = request.time_limit.value_or(std::max(std::chrono::ceil<Minutes>(usual), time_min));

    // With --time-min the job accepts a shorter limit, so only that must fit.
    for (const auto& objection : {check_identity(job_class, request), check_shape(pool.machine, request),
                                  check_size(job_class, request, demand), check_personal_limits(job_class, demand),
                                  check_time(job_class, time_min.count() > 0 ? time_min : time_limit)}) {
        if (objection) {
            return Refusal{*objection};
        }
    }
    const bool has_gpu = !demand.gres.gpus.empty();
    const JobKind kind = interactive               ? JobKind::interactive
                         : job_class.is_external() ? JobKind::external_batch
                                                   : JobKind::member_batch;
    const bool hides_threads = pool.machine.counts_threads && pool.machine.threads_per_core > 1;
    return Admission{
        .partition = interactive ? join(pool.interactive_partitions(), ",") : pool.batch_partition(user),
        .account = pool.account(user),
        .qos = job_class.qos(),
        .time_limit = std::min(time_limit, std::chrono::floor<Minutes>(job_class.time_limit())),
        .rank = rank_for(kind, job_class.is_long(), has_gpu),
        .nice = std::min(request.nice.value_or(0), PriorityScale::largest_nice),
        .reclaimable = job_class.is_external() && pool.may_reclaim(total(demand.gres.gpus)),
        .cpus = hides_threads ? std::optional(static_cast<unsigned>(demand.cpus)) : std::nullopt,
    };
}

} // namespace

Decision judge_submission(const Pool& pool, std::optional<UserClass> user, const JobRequest& request) {
    const Partitions kinds = partitions_of(pool, request);
    if (!kinds.ours()) {
        return NotOurs{};
    }
    if (kinds.foreign || (kinds.batch && kinds.interactive)) {
        return Refusal{fmt::format("'{0}' and '{1}' have rules of their own, so neither can be listed with another "
                                   "partition. Use -p {0} or -p {1}.",
                                   pool.policy.batch.partition, pool.policy.interactive.partition)};
    }
    return admit(pool, user.value_or(UserClass::external), kinds.interactive, request);
}

Decision judge_update(const Pool& pool, const JobRequest& current, const JobRequest& change) {
    JobRequest next = merged(current, change);
    const Partitions kinds = partitions_of(pool, current);
    if (kinds != partitions_of(pool, next) && (kinds.ours() || partitions_of(pool, next).ours())) {
        return Refusal{fmt::format("a job cannot move into or out of '{}' or '{}'. Cancel it and submit it there.",
                                   pool.policy.batch.partition, pool.policy.interactive.partition)};
    }
    if (!kinds.ours()) {
        return NotOurs{};
    }
    if (gpus_of(current).gpus.empty() != gpus_of(next).gpus.empty()) {
        return Refusal{"a job cannot get its first GPU or lose its last, because GPU jobs rank higher. Cancel it and "
                       "submit it again."};
    }
    const auto user = pool.class_of_account(current.account.value_or("")).value_or(UserClass::external);
    // Only what changes is checked, because an admin may have granted the job more than the rules give.
    next.account = change.account;
    next.node_list = change.node_list;
    if (!change.qos && next.qos != pool.long_qos()) {
        next.qos.reset();
    }
    if (!change.qos && next.time_limit <= current.time_limit) {
        next.time_limit.reset();
    }
    next.time_min.reset();
    next.time_limit = std::max(next.time_limit, change.time_min);
    return admit(pool, user, kinds.interactive, next);
}

Seconds longest_time_for(const Pool& pool, const QueuedJob& job, Timestamp now) {
    const auto user = pool.class_of_account(job.account).value_or(UserClass::external);
    return JobClass{pool, user, pool.is_interactive(job.partition), job.qos == pool.long_qos(),
                    pool.limits_of(job.owner, user, now)}
        .time_limit();
}

std::string too_long(std::string_view job, Seconds limit, Minutes needed) {
    return fmt::format("{} may run for at most {}, and this one asks for {}. Use at most -t {}", job,
                       human_duration(limit), needed == JobRequest::unlimited ? "no limit" : human_duration(needed),
                       slurm_time(limit));
}

bool concerns_policy(const JobRequest& change) {
    return change.partition || change.account || change.qos || change.node_list || change.time_limit ||
           change.time_min || change.nodes || change.sockets || change.cpus || change.cpus_on_node || change.tasks ||
           change.tasks_on_node || change.tasks_per_gpu || change.cpus_per_task || change.cpus_per_gpu ||
           change.threads_per_core || change.memory || change.gres_per_node || change.gres_per_job ||
           change.gres_per_socket || change.gres_per_task || change.exclusive || change.reserves_cores ||
           change.nice > PriorityScale::largest_nice;
}

std::string how_to_enrol(const Policy& policy) {
    if (policy.profile != Profile::project) {
        return "Run `slurm_addme` once to get one.";
    }
    const auto& heads = policy.project.heads;
    return fmt::format("This machine is for its project's members. Ask {} to run `burroctl member add` with your "
                       "user name{}.",
                       heads.empty() ? "the admin" : "a head of the project (" + join(heads, ", ") + ")",
                       policy.help.empty() ? "" : "; help: " + policy.help);
}

} // namespace burro
