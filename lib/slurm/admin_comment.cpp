#include "burro/slurm/admin_comment.hpp"

#include "accounting/libslurm.hpp"
#include "burro/host/log.hpp"
#include "burro/ipc/control_requests.hpp"
#include "burro/slurm/accounting.hpp"
#include "burro/slurm/live_jobs.hpp"

#include <algorithm>
#include <mutex>

namespace burro::accounting {
namespace {

void set_summary(const slurm::Database& database, const JobRecord& run, std::string summary) {
    // One task of an array has the array's own id, which alone would select them all.
    const bool is_task = !run.array_tasks.empty();
    slurm_selected_step_t selected{};
    selected.array_task_id = is_task ? run.array_tasks.front() : NO_VAL;
    selected.het_job_offset = selected.step_id.step_het_comp = selected.step_id.step_id = NO_VAL;
    selected.step_id.job_id = raw(is_task ? run.family : run.id);
    auto jobs = slurm::OwnedList<slurm_selected_step_t>::create();
    jobs.append(&selected);
    const auto clusters = slurm::string_list({run.cluster});
    // slurmdbd heeds the period of a change only together with a state.
    const auto states = slurm::string_list({std::to_string(state_number(name_of(run.state)).value())});

    slurmdb_job_cond_t condition{};
    condition.step_list = jobs.get();
    condition.cluster_list = clusters.get();
    condition.state_list = states.get();
    condition.usage_start = condition.usage_end = run.end.value().time_since_epoch().count();
    condition.db_flags = SLURMDB_JOB_FLAG_NOTSET;
    condition.flags =
        JOBCOND_FLAG_DUP | JOBCOND_FLAG_NO_TRUNC | JOBCOND_FLAG_NO_WHOLE_HETJOB | JOBCOND_FLAG_NO_DEFAULT_USAGE;
    SlurmJob change{};
    change.derived_ec = NO_VAL;
    change.admin_comment = summary.data();
    database.fetch<char>("a job's summary",
                         [&](void* handle) { return slurmdb_job_modify(handle, &condition, &change); });
}

bool keeps_jobs_private([[maybe_unused]] const slurm::Database& database) {
#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(26, 5, 0)
    const bool is_private = false; // slurmdbd no longer tells its own PrivateData.
#else
    const auto config = database.fetch<config_key_pair_t>("its configuration", slurmdb_config_get);
    const bool is_private = std::ranges::any_of(config.items(), [](const config_key_pair_t* setting) {
        return or_empty(setting->name) == "PrivateData" && contains(split_list(or_empty(setting->value)), "jobs");
    });
#endif
    return is_private || slurm::current_settings().private_jobs;
}

} // namespace

RecordedRuns::RecordedRuns(const std::vector<JobId>& jobs) {
    std::mutex mutex;
    read_jobs({.ids = jobs}, [&](JobRecord& run) {
        const std::scoped_lock lock(mutex);
        m_runs.push_back(std::move(run));
        return Next::done;
    });
    m_runs = whole_runs(std::move(m_runs));
}

const JobRecord* RecordedRuns::find(const Measurement& measurement) const {
    const JobRecord* nearest = nullptr;
    for (const auto& run : std::ranges::equal_range(m_runs, measurement.job, {}, &JobRecord::id)) {
        const auto gap = mismatch(measurement, run);
        if (gap && (nearest == nullptr || gap < mismatch(measurement, *nearest))) {
            nearest = &run;
        }
    }
    return nearest;
}

void SummaryWriter::write(const JobRecord& run, std::string summary) {
    if (!m_database) {
        m_is_private = keeps_jobs_private(m_database.emplace());
    }
    if (m_is_private) {
        control::ask_primary(control::store_summary,
                             {{run.id, run.submit.time_since_epoch().count()}, run.uid, summary});
        return;
    }
    try {
        set_summary(*m_database, run, std::move(summary));
        // At once, because an open change locks the row against slurmctld's own.
        m_database->commit();
    } catch (const slurm::DatabaseRefusal& error) {
        log("job {}: {}", raw(run.id), error.what());
        m_database.reset();
    }
}

bool is_operator(const std::string& user) {
    const slurm::Database database;
    const auto names = slurm::string_list({user});
    slurmdb_assoc_cond_t associations{};
    associations.user_list = names.get();
    slurmdb_user_cond_t condition{};
    condition.assoc_cond = &associations;
    const auto users = database.fetch<slurmdb_user_rec_t>(
        "a user's level", [&](void* handle) { return slurmdb_users_get(handle, &condition); });
    return std::ranges::any_of(users.items(),
                               [](const auto* entry) { return entry->admin_level >= SLURMDB_ADMIN_OPERATOR; });
}

} // namespace burro::accounting
