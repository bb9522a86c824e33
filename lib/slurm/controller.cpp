#include "burro/slurm/controller.hpp"

#include "burro/base/error.hpp"
#include "burro/host/log.hpp"
#include "burro/slurm/list.hpp"
#include "burro/slurm/live_config.hpp"
#include "burro/slurm/live_jobs.hpp"
#include "burro/slurm/nodes.hpp"
#include "burro/slurm/queue.hpp"
#include "calls.hpp"
#include "internals/stepd.hpp"

#include <slurm/slurmdb.h>

#include <algorithm>
#include <csignal>
#include <span>

namespace burro::slurm {
namespace {

/// From 23.02 to 24.11, an update that names no number of tasks works it out again, wrongly, from --ntasks-per-gpu or
/// --ntasks-per-node. That resizes a pending job, and fails for a running one.
void keep_tasks([[maybe_unused]] JobId job, [[maybe_unused]] job_desc_msg_t& change) {
#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(23, 2, 0) && SLURM_VERSION_NUMBER < SLURM_VERSION_NUM(25, 5, 0)
    job_info_msg_t* message = nullptr;
    if (slurm_load_job(&message, raw(job), SHOW_ALL) != SLURM_SUCCESS) {
        return;
    }
    const Owned<job_info_msg_t> owned(message, slurm_free_job_info_msg);
    const auto is_set = [](std::uint16_t count) { return count != 0 && count < NO_VAL16; };
    for (const auto& record : std::span(message->job_array, message->record_count)) {
        if (record.job_id == raw(job) && (is_set(record.ntasks_per_tres) || is_set(record.ntasks_per_node))) {
            change.num_tasks = record.num_tasks;
        }
    }
#endif
}

/// Applies `fill` to an empty update of the job, and sends it. A bare array id would mean all of its tasks,
/// so the id goes as a number.
template <typename Fill>
int update(JobId job, const Fill& fill) {
    initialise();
    job_desc_msg_t change;
    slurm_init_job_desc_msg(&change);
#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(25, 11, 0)
    change.step_id.job_id = raw(job);
#else
    change.job_id = raw(job);
#endif
    keep_tasks(job, change);
    fill(change);
    return slurm_update_job(&change);
}

} // namespace

Queue Slurmctld::queue(const Cluster& cluster) const {
    return load_queue(cluster);
}

std::optional<QueuedJob> Slurmctld::job(JobId id) const {
    return load_job(id);
}

std::vector<Reservation> Slurmctld::reservations(const Machine& machine) const {
    return load_reservations(machine);
}

PoolState Slurmctld::state_of(const Pool& pool, const Queue& queue) const {
    return load_pool_state(pool, queue);
}

unsigned Slurmctld::free_gpus(const std::string& node) const {
    const auto nodes = load_nodes();
    const auto found = std::ranges::find(nodes, node, &Node::name);
    return found == nodes.end() ? 0 : (found->size - found->held).gpus;
}

void Slurmctld::set_comment(JobId job, std::string comment) {
    check(update(job, [&](job_desc_msg_t& change) { change.comment = comment.data(); }), "comment on the job");
}

std::optional<Warning> Slurmctld::warning_of(const QueuedJob& job, std::string comment) {
    set_comment(job.id, std::string(warning_question));
    const auto answer = load_job(job.id);
    set_comment(job.id, std::move(comment));
    const Strings words = split_list(
        answer ? answer->comment.substr(std::min(warning_question.size(), answer->comment.size())) : "", ' ');
    const auto number = [&](std::size_t index) {
        return words.size() == 3 ? parse_number<int>(words[index]).value_or(0) : 0;
    };
    return number(0) > 0 ? std::optional(Warning{number(0), (number(1) & KILL_JOB_BATCH) != 0, Seconds{number(2)}})
                         : std::nullopt;
}

void Slurmctld::send(const Warning& warning, JobId job) {
    const int status = (slurm_kill_job)(slurm_id(job), static_cast<std::uint16_t>(warning.signal),
                                        warning.is_for_script ? KILL_JOB_BATCH : KILL_STEPS_ONLY);
    check(status, "signal the job");
}

void Slurmctld::wake(JobId job, const std::string& node) {
    LocalSteps(job, node).wake();
}

bool Slurmctld::requeue_if_ended(JobId job) {
    const auto records = load_job_records(job);
    const auto record = std::ranges::find(records, job, &accounting::JobRecord::id);
    return record != records.end() && (record->state == JobState::completed || record->state == JobState::failed) &&
           (slurm_requeue)(slurm_id(job), 0) == SLURM_SUCCESS;
}

void Slurmctld::set_rank(const Pool& pool, const QueuedJob& job, Rank rank, std::optional<unsigned> task) {
    std::string name = task ? fmt::format("{}_{}", raw(job.array.id), *task) : "";
    const int status = update(job.id, [&](job_desc_msg_t& change) {
        change.job_id_str = task ? name.data() : nullptr;
        if (pool.priorities.is_fixed) {
            change.priority = static_cast<std::uint32_t>(pool.priorities.total_at(rank, job.priority));
        } else {
            change.site_factor = NICE_OFFSET + pool.priorities.value_of(rank);
        }
    });
    check(status, "change the job's priority");
}

void Slurmctld::set_begin_time(JobId job, Timestamp time) {
    check(update(job, [&](job_desc_msg_t& change) { change.begin_time = time.time_since_epoch().count(); }),
          "defer the job");
}

void Slurmctld::move_to_partition(JobId job, std::string partition) {
    check(update(job, [&](job_desc_msg_t& change) { change.partition = partition.data(); }), "move the job");
}

void Slurmctld::set_time_limit(JobId job, Minutes limit) {
    check(update(job, [&](job_desc_msg_t& change) { change.time_limit = static_cast<std::uint32_t>(limit.count()); }),
          "change the job's time limit");
}

void Slurmctld::release(JobId job) {
    check(update(job, [](job_desc_msg_t& change) { change.priority = INFINITE; }), "release the job");
}

void Slurmctld::resume_after_gang(const std::vector<JobId>& jobs) {
    if ((live_config()->preempt_mode & PREEMPT_MODE_GANG) != 0) {
        return;
    }
    for (const JobId job : jobs) {
        (slurm_resume)(slurm_id(job)); // one that fails is still paused, and is tried again
    }
    // Resuming books their cores a second time, and this has slurmctld count them afresh.
    check(slurm_reconfigure(), "reconfigure");
}

void Slurmctld::tell(JobId job, const std::string& node, const std::string& message) {
    const auto text = "burro: " + message;
    if (!LocalSteps(job, node).tell(text)) {
        // The salloc or srun that waits on the job prints it.
        check((slurm_notify_job)(slurm_id(job), const_cast<char*>(text.c_str())), "notify the job");
    }
}

bool Slurmctld::evict(const QueuedJob& job, const std::string& node, const std::string& message) {
    // A job that cannot be told or woken must still give way.
    const auto subject = fmt::format("job {}", raw(job.id));
    try_or_log(subject, [&] { tell(job.id, node, message); });
    try_or_log(subject, [&] { wake(job.id, node); });

    // With JOB_RUNNING, a job that has just finished by itself is not run again.
    const int status = (slurm_requeue)(slurm_id(job.id), JOB_RUNNING);
    if (status != SLURM_SUCCESS && (errno == ESLURM_DISABLED || errno == ESLURM_BATCH_ONLY)) {
        // SIGKILL is Slurm's word for "end it": SIGTERM first, and SIGKILL after KillWait.
        check((slurm_kill_job)(slurm_id(job.id), SIGKILL, 0), "cancel the job");
        return false;
    }
    check(status, "requeue the job");
    return true;
}

void Slurmctld::cancel(const QueuedJob& job, const std::string& node, const std::string& message) {
    try_or_log(fmt::format("job {}", raw(job.id)), [&] { tell(job.id, node, message); });
    check((slurm_kill_job)(slurm_id(job.id), SIGKILL, 0), "cancel the job");
}

bool knows_association(const std::string& user, const std::string& account) {
    initialise();
    const auto users = string_list({user});
    assoc_mgr_info_request_msg_t request{};
    request.user_list = users.get();
    request.flags = ASSOC_MGR_INFO_FLAG_ASSOC;
    assoc_mgr_info_msg_t* message = nullptr;
    check(slurm_load_assoc_mgr_info(&request, &message), "list the associations");
    const Owned<assoc_mgr_info_msg_t> owned(message, slurm_free_assoc_mgr_info_msg);
    return std::ranges::any_of(items_of<slurmdb_assoc_rec_t>(message->assoc_list), [&](const auto* entry) {
        return equals_ignoring_case(or_empty(entry->user), user) && or_empty(entry->acct) == account;
    });
}

} // namespace burro::slurm
