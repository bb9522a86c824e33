#pragma once

#include "burro/base/error.hpp"
#include "burro/base/job_name.hpp"
#include "burro/report/report.hpp"

// Gathers reports from slurmdbd, slurmctld and this node's burrod, with the caller's rights.
namespace burro {

struct FoundReports {
    std::vector<JobReport> reports; ///< The last run of each task or component. Never empty.
    bool database_answered = false;
    bool recorded = false; ///< slurmdbd has the end of every run, and its summary or the end of all its steps.

    [[nodiscard]] bool is_array() const { return reports.size() > 1 && !reports.front().job.array_tasks.empty(); }
    /// One report for an array, and otherwise one each.
    [[nodiscard]] std::string text(const std::optional<Pool>& pool, const ReportRows& extra = {}) const;
};

/// Throws NoSuchJob, or what slurm::Database does if slurmctld cannot stand in for it.
FoundReports find_reports(const JobName& name);

/// Of the user's running and suspended jobs.
std::vector<JobReport> live_reports_of(Uid owner);

} // namespace burro
