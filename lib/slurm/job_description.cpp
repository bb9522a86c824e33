#include "burro/slurm/job_description.hpp"

#include "calls.hpp"

#include <algorithm>
#include <limits>

namespace burro::slurm {
namespace {

JobRequest::Text text(const char* field) {
    return field == nullptr ? JobRequest::Text{} : field;
}

/// Slurm marks "not given" with the two largest values of a field's type, and sometimes with 0.
template <typename Field>
JobRequest::Count count(Field field) {
    return field == 0 || field >= std::numeric_limits<Field>::max() - 1 ? JobRequest::Count{} : field;
}

/// The number in "gres/gpu:4096", as --mem-per-gpu and --cpus-per-gpu arrive.
std::optional<std::uint64_t> per_gpu(const char* field) {
    const auto value = or_empty(field);
    const auto number = parse_number<std::uint64_t>(value.substr(value.find_last_of(":=") + 1));
    return value.empty() ? std::nullopt : std::optional(number.value_or(std::numeric_limits<std::uint32_t>::max()));
}

template <typename Job>
std::optional<JobRequest::Memory> memory_of(const Job& job) {
    using Per = JobRequest::Memory::Per;
    const auto size = [](std::uint64_t mib) { return Bytes::from_mib(std::min(mib, std::uint64_t{1} << 40U)); };
    if (const auto mib = per_gpu(job.mem_per_tres)) {
        return {{Per::gpu, size(*mib)}};
    }
    if (job.pn_min_memory == NO_VAL64) {
        return std::nullopt;
    }
    return {{(job.pn_min_memory & MEM_PER_CPU) != 0 ? Per::cpu : Per::node, size(job.pn_min_memory & ~MEM_PER_CPU)}};
}

void set_nice(const Admission& admission, job_desc_msg_t& job) {
    if (job.nice != NO_VAL) {
        job.nice = static_cast<std::uint32_t>(NICE_OFFSET + admission.nice);
    }
}

/// What a description and the record of a waiting job have under the same names.
template <typename Job>
JobRequest size_of(const Job& job) {
    JobRequest request{
        .sockets = count(job.sockets_per_node),
        .cpus_on_node = count(job.pn_min_cpus),
        .tasks = count(job.num_tasks),
        .tasks_on_node = count(job.ntasks_per_node),
        .tasks_per_gpu = count(job.ntasks_per_tres),
        .cpus_per_task = count(job.cpus_per_task),
        .threads_per_core = count(job.threads_per_core),
        .tasks_per_core = count(job.ntasks_per_core),
        .sets_cpus_per_task = (job.bitflags & JOB_CPUS_SET) != 0,
        .memory = memory_of(job),
        .gres_per_node = text(job.tres_per_node),
        .gres_per_job = text(job.tres_per_job),
        .gres_per_socket = text(job.tres_per_socket),
        .gres_per_task = text(job.tres_per_task),
    };
    if (const auto cpus = per_gpu(job.cpus_per_tres)) {
        request.cpus_per_gpu = static_cast<unsigned>(std::min<std::uint64_t>(*cpus, NO_VAL));
    }
    return request;
}

} // namespace

JobRequest request_of(const slurm_job_info_t& job) {
    JobRequest request = size_of(job);
    request.cpus = count(job.num_cpus);
    request.overcommit = request.cpus < request.tasks;
    // Slurm has filled in the default for a CPU, and may yet use the one for a GPU instead.
    if ((job.bitflags & JOB_MEM_SET) == 0 && job.mem_per_tres == nullptr && !gpus_of(request).gpus.empty()) {
        request.memory.reset();
    }
    // The site's DefMemPerGPU shows even if the job has asked in another way, and Slurm 24.11 then hides that way.
    if ((job.bitflags & JOB_MEM_SET) != 0 && job.mem_per_tres != nullptr) {
        slurm_job_info_t plain = job;
        plain.mem_per_tres = nullptr;
        request.memory =
            job.pn_min_memory != per_gpu(job.mem_per_tres)
                ? memory_of(plain)
                : JobRequest::Memory{JobRequest::Memory::Per::node, size_in(resource_in(job.tres_req_str, "mem"))};
    }
    return request;
}

unsigned task_count(const job_desc_msg_t& job) {
    const std::string_view list = or_empty(job.array_inx);
    std::uint64_t tasks = 0;
    for (const auto& range : split_list(list.substr(0, list.find('%')))) {
        const auto bounds = split(split(range, ':').front(), '-');
        const auto number = [](std::string_view digits) { return parse_number<unsigned>(digits).value_or(0); };
        const unsigned step = range.find(':') == std::string::npos ? 1 : number(split(range, ':').back());
        tasks +=
            1 + (std::max(number(bounds.back()), number(bounds.front())) - number(bounds.front())) / std::max(step, 1U);
    }
    return static_cast<unsigned>(std::clamp<std::uint64_t>(tasks, 1, NO_VAL));
}

JobRequest request_of(const job_desc_msg_t& job) {
    JobRequest request = size_of(job);
    request.owner = Uid{job.user_id};
    request.submitted = now();
    request.partition = text(job.partition);
    request.account = text(job.account);
    request.qos = text(job.qos);
    request.node_list = text(job.req_nodes);
    request.features = text(job.features);
    request.nodes = count(job.min_nodes);
    request.cpus = count(job.min_cpus);
    request.overcommit = job.overcommit == 1;
    request.exclusive = job.shared != NO_VAL16 && job.shared != JOB_SHARED_OK;
    request.reserves_cores = job.core_spec != NO_VAL16;
    // slurmctld leaves the offset of a scrontab job at 0.
    request.heterogeneous = job.het_job_offset != NO_VAL && (job.bitflags & CRON_JOB) == 0;
    request.is_array = !or_empty(job.array_inx).empty();
    request.has_no_script = job.script == nullptr && job.script_buf == nullptr; // a copy of a job has the second
    if (job.time_limit != NO_VAL) {
        request.time_limit = job.time_limit == 0 ? JobRequest::unlimited : Minutes{job.time_limit};
    }
    if (job.time_min != NO_VAL && job.time_min != 0) {
        request.time_min = Minutes{job.time_min};
    }
    if (job.nice != NO_VAL) {
        request.nice = static_cast<int>(job.nice - NICE_OFFSET);
    }
    return request;
}

void apply_to_submission(const Pool& pool, const Admission& admission, job_desc_msg_t& job) {
    assign(job.partition, admission.partition.c_str());
    assign(job.account, admission.account.c_str());
    assign(job.qos, admission.qos.c_str());
    // A waiting job that names its node blocks that node for every partition. There is only one to name.
    assign(job.req_nodes, nullptr);
    job.time_limit = static_cast<std::uint32_t>(admission.time_limit.count());
    const std::uint32_t rank = pool.priorities.value_of(admission.rank);
    if (!pool.priorities.is_fixed) {
        job.site_factor = NICE_OFFSET + rank;
    } else if (job.priority == NO_VAL) {
        job.priority = rank - static_cast<std::uint32_t>(std::max(admission.nice, 0));
    }
    set_nice(admission, job);
#ifdef EXPEDITED_REQUEUE
    job.bitflags &= ~EXPEDITED_REQUEUE; // It would sort above every priority.
#endif
    if (admission.cpus) {
        job.pn_min_cpus = static_cast<std::uint16_t>(*admission.cpus);
    }
    if (admission.reclaimable) {
        job.open_mode = OPEN_MODE_APPEND;
        if (job.requeue == NO_VAL16 && job.script != nullptr) {
            job.requeue = 1;
        }
    }
}

void apply_to_submission(const Placement& placement, job_desc_msg_t& job) {
    assign(job.partition, placement.partition.c_str());
#ifdef JOB_IMPLICIT_MAX_NODES
    // Slurm 26.05 would allow a node for each task, and then refuse the job for passing MaxNodes.
    if (placement.max_nodes && job.max_nodes == NO_VAL && count(job.num_tasks) > placement.max_nodes) {
        job.max_nodes = *placement.max_nodes;
        job.bitflags |= JOB_IMPLICIT_MAX_NODES;
    }
#endif
}

void apply_to_update(const Admission& admission, job_desc_msg_t& change) {
    if (change.partition != nullptr) {
        assign(change.partition, admission.partition.c_str());
    }
    if (change.qos != nullptr) {
        assign(change.qos, admission.qos.c_str());
    }
    if (change.account != nullptr) {
        assign(change.account, admission.account.c_str());
    }
    assign(change.req_nodes, nullptr);
    set_nice(admission, change);
#ifdef EXPEDITED_REQUEUE
    change.bitflags &= ~EXPEDITED_REQUEUE;
#endif
    if (admission.cpus && (count(change.min_cpus) || count(change.num_tasks) || count(change.cpus_per_task) ||
                           count(change.pn_min_cpus))) {
        change.pn_min_cpus = static_cast<std::uint16_t>(*admission.cpus);
    }
}

} // namespace burro::slurm
