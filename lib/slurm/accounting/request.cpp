#include "request.hpp"

namespace burro::accounting {

Request::Request(const Strings& clusters, Steps steps) {
    m_condition.cluster_list = keep(cluster_list(clusters));
    m_condition.db_flags = SLURMDB_JOB_FLAG_NOTSET;
    m_condition.flags = JOBCOND_FLAG_DUP | JOBCOND_FLAG_NO_TRUNC |
                        (steps == Steps::included ? JOBCOND_FLAG_NO_WHOLE_HETJOB : JOBCOND_FLAG_NO_STEP);
}

Request::Request(const JobQuery& query, const Site& site) : Request(query.clusters, Steps::left_out) {
    Strings qos_ids;
    for (const auto& name : query.qos) {
        qos_ids.push_back(std::to_string(site.qos_id(name)));
    }
    Strings states;
    for (const auto& name : query.states) {
        const auto state = state_number(name);
        if (!state) {
            throw UsageError("there is no job state '{}'", printable(name));
        }
        states.push_back(std::to_string(*state));
    }
    auto& condition = m_condition;
    condition.userid_list = keep(query.uids);
    condition.groupid_list = keep(query.gids);
    condition.acct_list = keep(query.accounts);
    condition.associd_list = keep(query.associations);
    condition.partition_list = keep(query.partitions);
    condition.qos_list = keep(qos_ids);
    condition.jobname_list = keep(query.names);
    condition.wckey_list = keep(query.wckeys);
    condition.constraint_list = keep(query.constraints);
    condition.state_list = keep(states);
    m_nodes = query.nodes;
    condition.used_nodes = m_nodes.empty() ? nullptr : m_nodes.data();
    condition.cpus_min = query.cpu_count.min;
    condition.cpus_max = query.cpu_count.max;
    condition.nodes_min = query.node_count.min;
    condition.nodes_max = query.node_count.max;
    condition.timelimit_min = query.limit_minutes.min;
    condition.timelimit_max = query.limit_minutes.max;
    set_period(query.since.value_or(Timestamp{}), query.until.value_or(Timestamp{}));
}

xlist* Request::keep(const Strings& strings) {
    return strings.empty() ? nullptr : m_lists.emplace_back(slurm::string_list(strings)).get();
}

void Request::set_period(Timestamp since, Timestamp until) {
    m_condition.usage_start = since.time_since_epoch().count();
    m_condition.usage_end = until.time_since_epoch().count();
}

void Request::only_ended() {
    Strings states;
    for (const auto state : ended_states) {
        states.push_back(std::to_string(state));
    }
    m_condition.state_list = keep(states);
}

void Request::only(const std::vector<Selector>& jobs) {
    m_selected = slurm::OwnedList<slurm_selected_step_t>::create(
        [](void* selected) { delete static_cast<slurm_selected_step_t*>(selected); });
    for (const auto& job : jobs) {
        m_selected.append(
            new slurm_selected_step_t{.array_task_id = job.task,
                                      .het_job_offset = NO_VAL,
                                      .step_id = {.job_id = job.id, .step_het_comp = NO_VAL, .step_id = NO_VAL}});
    }
    m_condition.step_list = m_selected.get();
}

void Request::only_nobodys() {
    m_condition.userid_list = keep({std::to_string(NO_VAL)});
}

slurm::OwnedList<SlurmJob> Request::send(const slurm::Database& database) {
    return database.fetch<SlurmJob>("job records",
                                    [&](void* handle) { return slurmdb_jobs_get(handle, &m_condition); });
}

} // namespace burro::accounting
