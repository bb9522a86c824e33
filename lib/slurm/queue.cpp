#include "burro/slurm/queue.hpp"

#include "burro/base/hosts.hpp"
#include "burro/policy/gres.hpp"
#include "burro/policy/reclaim.hpp"
#include "burro/slurm/job_description.hpp"
#include "calls.hpp"
#include "internals/job_resources.hpp"
#include "threads.hpp"

#include <algorithm>
#include <span>

namespace burro::slurm {
namespace {

Timestamp timestamp(time_t seconds) {
    return Timestamp{Seconds{seconds}};
}

QueuedJob::Wait wait_of(const slurm_job_info_t& job, const Pool* pool) {
    using Wait = QueuedJob::Wait;
    // Slurm's reason can lag behind these two.
    if (job.priority == 0) {
        return Wait::held;
    }
    if (timestamp(job.eligible_time) > now()) {
        const bool is_deferred = pool != nullptr && pool->uses_gang() && job.state_reason != WAIT_DEPENDENCY &&
                                 timestamp(job.eligible_time) <= now() + deferral;
        return is_deferred ? Wait::turn : Wait::begin_time;
    }
    switch (job.state_reason) {
    case WAIT_RESOURCES:
        // Slurm adds words where it has not tried the job, because one in another partition is ahead.
        return job.state_desc == nullptr ? Wait::resources : Wait::turn;
    case WAIT_NO_REASON:
    case WAIT_TIME: // which has come
        return Wait::untried;
    case WAIT_PRIORITY:
        return Wait::turn;
    case WAIT_QOS_GRP_BILLING:
        return pool != nullptr ? Wait::cpu_cap : Wait::other;
    case WAIT_ASSOC_GRP_MEM:
        return pool != nullptr && pool->class_of_account(or_empty(job.account)) == UserClass::external
                   ? Wait::memory_cap
                   : Wait::owner_limit;
    case WAIT_ASSOC_GRP_CPU:
    case WAIT_ASSOC_GRP_JOB:
    case WAIT_ASSOC_MAX_JOBS:
    case WAIT_QOS_MAX_CPU_PER_USER:
    case WAIT_QOS_MAX_MEM_PER_USER:
    case WAIT_QOS_MAX_JOB_PER_USER:
        return Wait::owner_limit;
    case WAIT_ASSOC_GRP_GRES:
    case WAIT_QOS_MAX_GRES_PER_USER:
        return Wait::owner_gpu_limit;
    case WAIT_ARRAY_TASK_LIMIT:
        return Wait::array_limit;
    case WAIT_DEPENDENCY:
        return Wait::dependency;
    case WAIT_NODE_NOT_AVAIL:
    case WAIT_RESERVATION:
        return Wait::node;
    default:
        return Wait::other;
    }
}

std::vector<unsigned> cores_of(const slurm_job_info_t& job) {
    bitstr_t* bitmap = resources_given_to(job).core_bitmap;
    std::vector<unsigned> cores;
    for (unsigned core = 0; bitmap != nullptr && core < slurm_bit_size(bitmap); ++core) {
        if (slurm_bit_test(bitmap, core) != 0) {
            cores.push_back(core);
        }
    }
    return cores;
}

/// Reads "gpu:a100:2(IDX:0,3),fpga:1(IDX:0)".
std::vector<unsigned> gpu_indexes_in(std::string_view detail) {
    std::vector<unsigned> indexes;
    for (const auto entry : split(detail, ')')) {
        if (const auto list = entry.find("(IDX:");
            list != std::string_view::npos && (entry.starts_with("gpu") || entry.starts_with(",gpu"))) {
            std::ranges::copy(parse_cpu_list(entry.substr(list + 5)), std::back_inserter(indexes));
        }
    }
    return indexes;
}

/// Reads "cpu=2,mem=4G,gres/gpu=1", and the GPUs' models from wherever Slurm has them.
void read_resources(const slurm_job_info_t& job, QueuedJob& result) {
    const char* resources = result.holds_resources() ? job.tres_alloc_str : job.tres_req_str;
    result.cpus = parse_number<unsigned>(resource_in(resources, "cpu")).value_or(0);
    if (const auto memory = resource_in(resources, "mem"); !memory.empty()) {
        result.memory = size_in(memory);
    }
    result.others = parse_licences(or_empty(job.licenses));
    const unsigned gpu_count = parse_number<unsigned>(resource_in(resources, "gres/gpu")).value_or(0);
    if (result.holds_resources() && job.job_resrcs != nullptr && job.num_nodes == 1) {
        result.cores = cores_of(job);
        result.gpu_indexes = gpu_indexes_in(job.gres_detail_cnt > 0 ? or_empty(*job.gres_detail_str) : "");
    }
    if (result.holds_resources() && job.gres_detail_cnt > 0) {
        for (const char* on_node : std::span(job.gres_detail_str, job.gres_detail_cnt)) {
            GpuList held = parse_gres(or_empty(on_node));
            for (const auto& [model, count] : held.gpus) {
                result.gpus[model] += count;
            }
            result.others.merge(held.others);
        }
    } else if (gpu_count > 0) {
        for (const char* request : {job.tres_per_node, job.tres_per_job, job.tres_per_socket, job.tres_per_task}) {
            result.gpus.merge(parse_gres(or_empty(request)).gpus);
        }
        if (result.gpus.size() <= 1) {
            result.gpus = {{result.gpus.empty() ? "" : result.gpus.begin()->first, gpu_count}};
        }
    }
}

/// Slurm's own figures for a waiting job leave out all that it derives when the job starts.
void read_demand(const slurm_job_info_t& job, const Pool& pool, QueuedJob& result) {
    Demand demand = demand_of(request_of(job), pool);
    result.cpus = static_cast<unsigned>(std::min<std::uint64_t>(demand.cpus, NO_VAL));
    if (pool.policy.memory.enforce) {
        result.memory = demand.memory.value_or(result.memory);
    }
    if (total(demand.gres.gpus) >= total(result.gpus)) {
        result.gpus = std::move(demand.gres.gpus);
    }
    result.others.merge(demand.gres.others);
}

void read_place(const slurm_job_info_t& job, const Cluster& cluster, QueuedJob& result) {
    if (job.num_nodes > 1 && !cluster.pools.empty()) {
        result.pool_nodes = expand_hosts(result.nodes);
        std::erase_if(result.pool_nodes, [&](const std::string& node) { return cluster.pool_on(node) == nullptr; });
    }
    const unsigned asked = parse_number<unsigned>(resource_in(job.tres_req_str, "cpu")).value_or(0);
    result.spare_threads = spare_threads(asked, result.cpus, result.nodes);
}

QueuedJob::Array array_of(const slurm_job_info_t& job) {
    QueuedJob::Array array{JobId{job.array_job_id}, job.array_max_tasks};
    if (auto* tasks = static_cast<bitstr_t*>(job.array_bitmap); tasks != nullptr && job.array_task_str != nullptr) {
        array.waiting = static_cast<unsigned>(slurm_bit_set_count(tasks));
        array.next_task = static_cast<unsigned>(slurm_bit_ffs(tasks));
        array.tasks = job.array_task_str;
    }
    return array;
}

std::optional<JobState> state_of(const slurm_job_info_t& job, Reclaimed reclaimed) {
    const auto base = job.job_state & JOB_STATE_BASE;
    if ((job.job_state & JOB_COMPLETING) != 0) {
        return JobState::completing;
    }
    if (base > JOB_SUSPENDED) {
        const bool was_reclaimed =
            base == JOB_CANCELLED && job.restart_cnt == 0 &&
            (or_empty(job.comment) == gpu_reclaim_comment || or_empty(job.comment) == memory_reclaim_comment);
        return was_reclaimed && reclaimed == Reclaimed::included ? std::optional(JobState::cancelled) : std::nullopt;
    }
    return base == JOB_PENDING ? JobState::pending : base == JOB_RUNNING ? JobState::running : JobState::suspended;
}

Queue to_queue(job_info_msg_t* message, const Cluster& cluster, Reclaimed reclaimed = Reclaimed::left_out) {
    const Owned<job_info_msg_t> owned(message, slurm_free_job_info_msg);
    Queue queue;
    std::map<std::string_view, const Pool*> pools;
    for (const auto& job : std::span(message->job_array, message->record_count)) {
        const auto state = state_of(job, reclaimed);
        if (!state) {
            continue;
        }
        const auto [known, is_new] = pools.try_emplace(or_empty(job.partition));
        const Pool* pool = known->second = is_new ? cluster.pool_of_partition(known->first) : known->second;
        queue.push_back({
            .id = JobId{job.job_id},
            .label = job.array_task_id == NO_VAL ? std::to_string(job.job_id)
                                                 : fmt::format("{}_{}", job.array_job_id, job.array_task_id),
            .owner = Uid{job.user_id},
            .session = job.alloc_sid,
            .name = std::string(or_empty(job.name)),
            .account = std::string(or_empty(job.account)),
            .qos = std::string(or_empty(job.qos)),
            .partition = std::string(or_empty(job.partition)),
            .reservation = std::string(or_empty(job.resv_name)),
            .comment = std::string(or_empty(job.comment)),
            .nodes = std::string(or_empty(job.nodes)),
            .reason = job.state_desc != nullptr ? job.state_desc
                                                : slurm_job_state_reason_string(job_state_reason(job.state_reason)),
            .dependency = std::string(or_empty(job.dependency)),
            .restarts = job.restart_cnt,
            .state = *state,
            .wait = wait_of(job, pool),
            .priority = {job.priority, std::int64_t{job.site_factor} - NICE_OFFSET,
                         std::int64_t{job.nice} - NICE_OFFSET},
            .held_by_owner = job.priority == 0 && job.state_reason == WAIT_HELD_USER,
            .is_script = job.batch_flag != 0,
            .requeueable = job.batch_flag != 0 && job.requeue != 0,
            .array = array_of(job),
            .submitted = timestamp(job.submit_time),
            .eligible = timestamp(job.eligible_time),
            .started = timestamp(job.start_time),
            // Slurm moves the end of a paused job only when it resumes.
            .ends = timestamp(job.end_time) +
                    (state == JobState::suspended ? now() - timestamp(job.suspend_time) : Seconds{}),
            .time_limit = Minutes{job.time_limit},
        });
        read_resources(job, queue.back());
        if (state != JobState::pending) {
            read_place(job, cluster, queue.back());
        } else if (pool != nullptr) {
            read_demand(job, *pool, queue.back());
        }
    }
    return queue;
}

} // namespace

Queue load_queue(const Cluster& cluster, Reclaimed reclaimed) {
    Timestamp never;
    return *load_queue_if_changed(never, cluster, reclaimed);
}

Queue load_queue_of(Uid owner, const Cluster& cluster) {
    initialise();
    job_info_msg_t* message = nullptr;
    check(slurm_load_job_user(&message, raw(owner), SHOW_ALL | SHOW_DETAIL), "list the jobs");
    return to_queue(message, cluster);
}

Queue load_family(JobId job, const Cluster& cluster) {
    initialise();
    job_info_msg_t* message = nullptr;
    const int status = (slurm_load_job)(&message, slurm_id(job), SHOW_ALL | SHOW_DETAIL);
    if (status != SLURM_SUCCESS && errno == ESLURM_INVALID_JOB_ID) {
        return {};
    }
    check(status, "describe the job");
    return to_queue(message, cluster);
}

QueuedJob running_job_of(Uid owner, std::string_view wanted, const std::string& command) {
    Queue jobs = load_queue_of(owner);
    std::erase_if(jobs, [&](const QueuedJob& job) {
        return !job.holds_resources() ||
               (!wanted.empty() && wanted != job.label && wanted != std::to_string(raw(job.id)));
    });
    if (jobs.empty()) {
        throw Error("you have no running job{}", wanted.empty() ? "" : " " + printable(wanted));
    }
    if (jobs.size() > 1) {
        Strings labels;
        std::ranges::transform(jobs, std::back_inserter(labels), &QueuedJob::label);
        throw UsageError("you have several running jobs ({}). Name one: {}", some_of(labels, 10),
                         fmt::format(fmt::runtime(command), labels.front()));
    }
    return jobs.front();
}

std::optional<JobId> record_of_waiting_task(JobId array, unsigned task) {
    initialise();
    job_info_msg_t* message = nullptr;
    check((slurm_load_job)(&message, slurm_id(array), SHOW_ALL), "describe the job");
    const Owned<job_info_msg_t> owned(message, slurm_free_job_info_msg);
    for (const auto& job : std::span(message->job_array, message->record_count)) {
        auto* tasks = job.array_task_str == nullptr ? nullptr : static_cast<bitstr_t*>(job.array_bitmap);
        if (tasks != nullptr && task < slurm_bit_size(tasks) && slurm_bit_test(tasks, task) != 0) {
            return JobId{job.job_id};
        }
    }
    return std::nullopt;
}

std::optional<QueuedJob> load_job(JobId job) {
    const Queue jobs = load_family(job);
    const auto found = std::ranges::find(jobs, job, &QueuedJob::id);
    return found == jobs.end() ? std::nullopt : std::optional(*found);
}

std::optional<Queue> load_queue_if_changed(Timestamp& seen, const Cluster& cluster, Reclaimed reclaimed) {
    initialise();
    job_info_msg_t* message = nullptr;
    const int status = slurm_load_jobs(seen.time_since_epoch().count(), &message, SHOW_ALL | SHOW_DETAIL | SHOW_LOCAL);
    if (status != SLURM_SUCCESS && errno == SLURM_NO_CHANGE_IN_DATA) {
        return std::nullopt;
    }
    check(status, "list the jobs");
    seen = timestamp(message->last_update);
    return to_queue(message, cluster, reclaimed);
}

std::vector<Reservation> load_reservations(const Machine& machine) {
    initialise();
    reserve_info_msg_t* message = nullptr;
    check(slurm_load_reservations(0, &message), "list the reservations");
    const Owned<reserve_info_msg_t> owned(message, slurm_free_reservation_info_msg);
    std::vector<Reservation> reservations;
    for (const auto& entry : std::span(message->reservation_array, message->record_count)) {
        if (contains(expand_hosts(std::string(or_empty(entry.node_list))), machine.name)) {
            reservations.push_back({entry.name, timestamp(entry.start_time), timestamp(entry.end_time),
                                    entry.core_spec_cnt > 0
                                        ? std::min(entry.core_cnt * machine.threads_per_core, machine.cpus)
                                        : machine.cpus});
        }
    }
    return reservations;
}

Counts load_free_licences(const Queue& queue) {
    const auto wants_one = [](const QueuedJob& job) {
        const auto first = job.others.lower_bound("license/");
        return job.state == JobState::pending && first != job.others.end() && first->first.starts_with("license/");
    };
    if (std::ranges::none_of(queue, wants_one)) {
        return {};
    }
    license_info_msg_t* message = nullptr;
    check(slurm_load_licenses(0, &message, SHOW_ALL), "list the licences");
    const Owned<license_info_msg_t> owned(message, slurm_free_license_info_msg);
    Counts free;
    for (const auto& licence : std::span(message->lic_array, message->num_lic)) {
        free[fmt::format("license/{}", licence.name)] = licence.total - std::min(licence.in_use, licence.total);
    }
    return free;
}

} // namespace burro::slurm
