#pragma once

#include "records.hpp"

namespace burro::accounting {

/// A job, with all its tasks or components, or else one task of it.
struct Selector {
    std::uint32_t id = 0;
    std::uint32_t task = NO_VAL;
};

/// One request for job records, narrowed from a query.
class Request {
public:
    /// All runs in the clusters, unfiltered.
    Request(const Strings& clusters, Steps steps);
    /// The query's filters and period, but not its ids.
    Request(const JobQuery& query, const Site& site);
    Request(const Request&) = delete;
    Request& operator=(const Request&) = delete;

    void set_period(Timestamp since, Timestamp until);
    /// Only the runs that ended in the period, both ends included. slurmdbd's index finds these directly.
    void only_ended();
    void only(const std::vector<Selector>& jobs);
    void only_nobodys();

    slurm::OwnedList<SlurmJob> send(const slurm::Database& database);

private:
    xlist* keep(const Strings& strings);

    slurmdb_job_cond_t m_condition{};
    std::vector<slurm::OwnedList<char>> m_lists;
    std::string m_nodes;
    slurm::OwnedList<slurm_selected_step_t> m_selected{nullptr};
};

} // namespace burro::accounting
