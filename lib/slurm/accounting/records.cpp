#include "records.hpp"

#include "../threads.hpp"
#include <algorithm>
#include <bit>

namespace burro::accounting {
namespace {

/// Slurm's own limit.
constexpr std::uint32_t highest_task = 4'000'000;

std::optional<Timestamp> moment(time_t time) {
    return time > 0 && time < NO_VAL ? std::optional(Timestamp{Seconds{time}}) : std::nullopt;
}

FractionalSeconds cpu_time(std::uint64_t seconds, std::uint64_t microseconds) {
    return FractionalSeconds{static_cast<double>(seconds) + static_cast<double>(microseconds) / 1e6};
}

std::optional<Bytes> bytes(std::optional<std::uint64_t> count) {
    return count ? std::optional(Bytes{*count}) : std::nullopt;
}

/// From a hexadecimal mask such as "0x3E0", or a list such as "5-7,9".
std::vector<std::uint32_t> waiting_tasks(std::string_view text) {
    std::vector<std::uint32_t> tasks;
    if (text.starts_with("0x")) {
        for (std::uint32_t digit = 0; digit + 2 < text.size(); ++digit) {
            unsigned bits = 0;
            const auto* place = text.end() - 1 - digit;
            std::from_chars(place, place + 1, bits, 16);
            for (; bits != 0; bits &= bits - 1) {
                tasks.push_back(4 * digit + static_cast<std::uint32_t>(std::countr_zero(bits)));
            }
        }
        return tasks;
    }
    for (const auto range : split(text.substr(0, text.find('%')), ',')) {
        const auto ends = split(range, '-');
        const auto last = std::min(parse_number<std::uint32_t>(ends.back()).value_or(0), highest_task);
        for (auto task = parse_number<std::uint32_t>(ends.front()).value_or(1); task <= last; ++task) {
            tasks.push_back(task);
        }
    }
    return tasks;
}

void set_identity(JobRecord& record, SlurmJob& job) {
    record.id = record.family = JobId{job.jobid};
    if (job.array_task_str != nullptr) {
        record.family = JobId{job.array_job_id};
        record.array_tasks = waiting_tasks(job.array_task_str);
    } else if (job.array_task_id != NO_VAL) {
        record.family = JobId{job.array_job_id};
        record.array_tasks = {job.array_task_id};
    } else if (job.het_job_id != 0) {
        record.family = JobId{job.het_job_id};
        record.component = job.het_job_offset;
    }
    record.display_id = take_string(slurmdb_get_job_id_str(&job));
}

std::optional<Bytes> memory_of(const SlurmJob& job) {
    for (const char* list : {job.tres_alloc_str, job.tres_req_str}) {
        if (const auto mib = tres_count(list, tres::memory); mib > 0U) {
            return Bytes::from_mib(*mib);
        }
    }
    return std::nullopt;
}

/// slurmdbd leaves a job's CPU times empty; sacct adds up those of its ended steps.
void add_cpu_times(SlurmJob& job, const SlurmStep& step) {
    if (step.state >= JOB_COMPLETE) {
        job.user_cpu_sec += step.user_cpu_sec;
        job.user_cpu_usec += step.user_cpu_usec;
        job.sys_cpu_sec += step.sys_cpu_sec;
        job.sys_cpu_usec += step.sys_cpu_usec;
        job.tot_cpu_sec += step.tot_cpu_sec;
        job.tot_cpu_usec += step.tot_cpu_usec;
    }
}

} // namespace

RecordMaker::RecordMaker(const Site& site, const Strings& fields) : m_site(site) {
    for (const auto& name : fields) {
        const auto reader = std::ranges::find(field_readers(), name, &FieldReader::name);
        if (reader == field_readers().end()) {
            throw Error("sacct has no field {}", name);
        }
        m_fields.push_back(&*reader);
    }
}

StepRecord RecordMaker::step_record(const SlurmStep& step) const {
    const char* totals = step.stats.tres_usage_in_tot;
    StepRecord record{.from_srun = step.step_id.step_id <= SLURM_MAX_NORMAL_STEP_ID,
                      .start = Timestamp{Seconds{step.start}},
                      .end = Timestamp{Seconds{step.end}},
                      .tasks = step.ntasks < NO_VAL ? step.ntasks : 0,
                      .user_time = cpu_time(step.user_cpu_sec, step.user_cpu_usec),
                      .system_time = cpu_time(step.sys_cpu_sec, step.sys_cpu_usec),
                      .largest_task_peak = bytes(tres_count(step.stats.tres_usage_in_max, tres::memory)),
                      .sum_of_task_peaks = bytes(tres_count(totals, tres::memory)),
                      .peak_gpu_memory = bytes(tres_count(totals, m_site.gpu_memory))};
    if (const auto milliseconds = tres_count(totals, tres::cpu)) {
        record.polled_cpu_time = FractionalSeconds{static_cast<double>(*milliseconds) / 1000};
    }
    if (const auto percent = tres_count(totals, m_site.gpu_utilisation)) {
        record.peak_busy_gpus = static_cast<double>(*percent) / 100;
    }
    for (const auto* field : m_fields) {
        record.fields.push_back(field->of_step ? field->of_step(step, m_site) : Field{});
    }
    return record;
}

JobRecord RecordMaker::operator()(SlurmJob& job, Steps steps) const {
    JobRecord record{.cluster = std::string(or_empty(job.cluster)),
                     .name = std::string(or_empty(job.jobname)),
                     .uid = Uid{job.uid},
                     .gid = Gid{job.gid},
                     .user = m_site.user_name(job),
                     .account = std::string(or_empty(job.account)),
                     .partition = std::string(or_empty(job.partition)),
                     .nodes = std::string(or_empty(job.nodes)),
                     .state = job_state_named(slurm_job_state_string(job.state)),
                     .wait_status = job.exitcode == NO_VAL ? 0 : static_cast<int>(job.exitcode),
                     .canceller = job.requid == INFINITE ? std::nullopt : std::optional(Uid{job.requid}),
                     .admin_comment = std::string(or_empty(job.admin_comment)),
                     .submit = Timestamp{Seconds{job.submit}},
                     .eligible = moment(job.eligible),
                     .start = moment(job.start),
                     .end = moment(job.end),
                     .running_time = Seconds{job.elapsed},
                     .suspended_time = Seconds{job.suspended},
                     .requested_cpus = job.req_cpus,
                     .cpus = static_cast<unsigned>(tres_count(job.tres_alloc_str, tres::cpu).value_or(0)),
                     .gpus = static_cast<unsigned>(tres_count(job.tres_alloc_str, m_site.gpu).value_or(0)),
                     .memory = memory_of(job)};
    set_identity(record, job);
    record.spare_threads = slurm::spare_threads(record.requested_cpus, record.cpus, record.nodes);
    if (const auto minutes = m_site.time_limit(job); minutes > 0 && minutes < NO_VAL) {
        record.time_limit = Minutes{minutes};
    }
    if (steps == Steps::included) {
        record.steps.emplace();
        for (const auto* step : slurm::items_of<SlurmStep>(job.steps)) {
            record.steps->push_back(step_record(*step));
            add_cpu_times(job, *step);
        }
    }
    record.fields.reserve(m_fields.size());
    for (const auto* field : m_fields) {
        record.fields.push_back(field->of_job ? field->of_job(job, m_site) : Field{});
    }
    return record;
}

} // namespace burro::accounting
