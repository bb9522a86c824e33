#pragma once

#include "burro/efficiency/job_record.hpp"
#include "burro/policy/cluster.hpp"

#include <span>

// The efficiency report, the same in a job's output, in mail and from promseff.
namespace burro {

struct JobReport {
    accounting::JobRecord job;
    Usage usage;
};

/// Further rows after the job's id, as mail has them.
using ReportRows = std::vector<std::pair<std::string, std::string>>;

/// `pool` gives the help address, and the limits that advice keeps to.
std::string report_text(const JobReport& report, const std::optional<Pool>& pool, const ReportRows& extra = {});

/// One report for all the tasks of an array. `tasks` must not be empty.
std::string array_report_text(std::span<const JobReport> tasks, const std::optional<Pool>& pool,
                              const ReportRows& extra = {});

/// One object on one line. What is unknown is null.
std::string report_json(const JobReport& report, const std::optional<Pool>& pool);

/// "127 (a command or library was not found)", or "signal 11 (the program crashed)".
std::string exit_in_words(int wait_status);

/// Whether the script never ran, because its output file could not be opened.
bool is_launch_failure(int wait_status);

/// A job's output up to the last report in it.
std::string_view without_report(std::string_view output);

/// "9 COMPLETED, 1 FAILED", the commonest first.
std::string count_states(std::span<const JobReport> tasks);

/// Nothing if there is no policy or it is damaged: no report fails for that.
std::optional<Cluster> cluster_for_reports();
/// The pool of a job's partition, or else this host's rules.
std::optional<Pool> pool_for_reports(std::string_view partition = {});

} // namespace burro
