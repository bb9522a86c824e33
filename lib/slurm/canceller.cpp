#include "burro/slurm/canceller.hpp"

#include "accounting/libslurm.hpp"
#include "burro/slurm/database.hpp"

namespace burro::accounting {

std::optional<Uid> find_canceller(const JobRecord& run) {
    const slurm::Database database;
    slurm_selected_step_t selected{};
    selected.array_task_id = selected.het_job_offset = NO_VAL;
    selected.step_id.step_het_comp = selected.step_id.step_id = NO_VAL;
    selected.step_id.job_id = raw(run.id);
    auto jobs = slurm::OwnedList<slurm_selected_step_t>::create();
    jobs.append(&selected);
    const auto clusters = slurm::string_list({std::string(view(slurm_conf.cluster_name))});
    slurmdb_job_cond_t condition{};
    condition.step_list = jobs.get();
    condition.cluster_list = clusters.get();
    condition.db_flags = SLURMDB_JOB_FLAG_NOTSET;
    condition.flags = JOBCOND_FLAG_NO_STEP | JOBCOND_FLAG_NO_TRUNC | JOBCOND_FLAG_NO_DEFAULT_USAGE;
    const auto found =
        database.fetch<SlurmJob>("the job", [&](void* handle) { return slurmdb_jobs_get(handle, &condition); });
    for (const auto* job : found.items()) {
        if (job->jobid == raw(run.id) && job->requid != INFINITE) {
            return Uid{job->requid};
        }
    }
    return std::nullopt;
}

} // namespace burro::accounting
