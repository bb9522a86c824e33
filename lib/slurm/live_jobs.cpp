#include "burro/slurm/live_jobs.hpp"

#include "accounting/libslurm.hpp"
#include "burro/slurm/live_config.hpp"
#include "calls.hpp"
#include "threads.hpp"

#include <slurm/slurm_errno.h>

#include <array>
#include <climits>
#include <span>

namespace burro::slurm {
namespace {

using accounting::JobRecord;

void set_identity(JobRecord& record, const slurm_job_info_t& job) {
    record.id = record.family = JobId{job.job_id};
    record.display_id = std::to_string(job.job_id);
    if (job.array_task_str != nullptr) {
        record.family = JobId{job.array_job_id};
        record.display_id = fmt::format("{}_[{}]", job.array_job_id, job.array_task_str);
        auto* tasks = static_cast<bitstr_t*>(job.array_bitmap);
        for (std::uint32_t task = 0; tasks != nullptr && task < slurm_bit_size(tasks); ++task) {
            if (slurm_bit_test(tasks, task) != 0) {
                record.array_tasks.push_back(task);
            }
        }
    } else if (job.array_task_id != NO_VAL) {
        record.family = JobId{job.array_job_id};
        record.array_tasks = {job.array_task_id};
        record.display_id = fmt::format("{}_{}", job.array_job_id, job.array_task_id);
    } else if (job.het_job_id != 0) {
        record.family = JobId{job.het_job_id};
        record.component = job.het_job_offset;
        record.display_id = fmt::format("{}+{}", job.het_job_id, job.het_job_offset);
    }
}

void set_times(JobRecord& record, const slurm_job_info_t& job) {
    const auto state = job.job_state & JOB_STATE_BASE;
    record.submit = Timestamp{Seconds{job.submit_time}};
    if (job.time_limit > 0 && job.time_limit < NO_VAL) {
        record.time_limit = Minutes{job.time_limit};
    }
    if (state == JOB_PENDING || or_empty(job.nodes).empty()) {
        return;
    }
    record.start = Timestamp{Seconds{job.start_time}};
    if (state > JOB_SUSPENDED) {
        record.end = Timestamp{Seconds{job.end_time}};
    }
    // suspend_time is that of the last suspension or resumption, and pre_sus_time the running time before it.
    const auto until = record.end.value_or(now());
    const auto running_since = job.suspend_time != 0 ? Timestamp{Seconds{job.suspend_time}} : *record.start;
    record.running_time = Seconds{job.pre_sus_time};
    if (state != JOB_SUSPENDED) {
        record.running_time += std::max(until - running_since, Seconds{});
    }
    record.suspended_time = std::max(until - *record.start - record.running_time, Seconds{});
}

void set_resources(JobRecord& record, const slurm_job_info_t& job) {
    const char* held = or_empty(job.tres_alloc_str).empty() ? job.tres_req_str : job.tres_alloc_str;
    record.requested_cpus = parse_number<unsigned>(resource_in(job.tres_req_str, "cpu")).value_or(0);
    record.cpus = parse_number<unsigned>(resource_in(held, "cpu")).value_or(job.num_cpus);
    // Of a job that is ending, slurmctld lists only the nodes that are not done.
    record.spare_threads = spare_threads(record.requested_cpus, record.cpus, or_empty(job.batch_host));
    record.gpus = parse_number<unsigned>(resource_in(held, "gres/gpu")).value_or(0);
    for (const char* list : {job.tres_req_str, job.tres_alloc_str}) {
        if (const auto memory = resource_in(list, "mem"); !memory.empty()) {
            record.memory = size_in(memory);
        }
    }
}

std::vector<JobRecord> to_records(int status, job_info_msg_t* message) {
    if (status != SLURM_SUCCESS && errno == ESLURM_INVALID_JOB_ID) {
        return {};
    }
    check(status, "describe the job");
    const Owned<job_info_msg_t> owned(message, slurm_free_job_info_msg);
    std::vector<JobRecord> records;
    for (const auto& job : std::span(message->job_array, message->record_count)) {
        const auto state = job.job_state & JOB_STATE_BASE;
        const bool requeued = state == JOB_PENDING && (job.job_state & JOB_COMPLETING) != 0;
        auto& record = records.emplace_back(
            JobRecord{.cluster = std::string(or_empty(job.cluster)),
                      .name = std::string(or_empty(job.name)),
                      .uid = Uid{job.user_id},
                      .gid = Gid{job.group_id},
                      .account = std::string(or_empty(job.account)),
                      .partition = std::string(or_empty(job.partition)),
                      .nodes = std::string(or_empty(job.nodes)),
                      .state = requeued ? JobState::requeued : job_state_named(slurm_job_state_string(state)),
                      .wait_status = static_cast<int>(job.exit_code)});
        set_identity(record, job);
        set_times(record, job);
        set_resources(record, job);
    }
    return records;
}

ClusterSettings settings_in(const slurm_conf_t& config) {
    return {.slurm_user = Uid{config.slurm_user_id},
            .private_jobs = (config.private_data & PRIVATE_DATA_JOBS) != 0,
            .tracks_with_cgroups = or_empty(config.proctrack_type).ends_with("cgroup"),
            .has_backfill = or_empty(config.schedtype).ends_with("backfill"),
            .mail_domain = lower(or_empty(config.mail_domain))};
}

} // namespace

std::vector<JobRecord> load_job_records(JobId id) {
    job_info_msg_t* message = nullptr;
    const int status = (slurm_load_job)(&message, slurm_id(id), SHOW_ALL | SHOW_LOCAL);
    return to_records(status, message);
}

std::vector<JobRecord> load_job_records_of(Uid owner) {
    job_info_msg_t* message = nullptr;
    const int status = slurm_load_job_user(&message, raw(owner), SHOW_ALL | SHOW_LOCAL);
    return to_records(status, message);
}

std::optional<JobFiles> load_job_files(JobId id) {
    job_info_msg_t* message = nullptr;
    if ((slurm_load_job)(&message, slurm_id(id), SHOW_ALL | SHOW_LOCAL) != SLURM_SUCCESS) {
        return std::nullopt;
    }
    const Owned<job_info_msg_t> owned(message, slurm_free_job_info_msg);
    for (auto& job : std::span(message->job_array, message->record_count)) {
        if (job.job_id == raw(id) && job.batch_flag != 0) {
            std::array<char, PATH_MAX> output{};
            std::array<char, PATH_MAX> error{};
            slurm_get_job_stdout(output.data(), output.size(), &job);
            slurm_get_job_stderr(error.data(), error.size(), &job);
            return JobFiles{std::string(or_empty(job.work_dir)), output.data(), error.data()};
        }
    }
    return std::nullopt;
}

ClusterSettings local_settings() {
    return settings_in(slurm_conf);
}

ClusterSettings current_settings() {
    return settings_in(*live_config());
}

} // namespace burro::slurm
