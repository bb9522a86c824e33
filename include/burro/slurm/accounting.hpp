#pragma once

#include "burro/base/text.hpp"
#include "burro/efficiency/job_record.hpp"

#include <functional>
#include <span>

// Jobs from slurmdbd. The functions that ask it throw what Database does.
namespace burro::accounting {

struct Range {
    std::uint32_t min = 0;
    std::uint32_t max = 0; ///< 0 for exactly `min`.
};

/// How sacct's fields show sizes.
struct SizeFormat {
    std::optional<char> unit; ///< One of KMGTP.
    bool convert = true;
};

/// An empty list or range does not restrict. Every run of a requeued job is a record of its own.
struct JobQuery {
    /// An array's or a heterogeneous job's id selects all of it.
    std::vector<JobId> ids;
    /// Jobs that were eligible, running or suspended in this period. Without ids it starts at midnight by default.
    std::optional<Timestamp> since;
    std::optional<Timestamp> until;

    Strings clusters; ///< By default the local one; "all" for all.
    Strings uids;
    Strings gids;
    Strings accounts;
    Strings associations;
    Strings partitions;
    Strings qos; ///< Names.
    Strings names;
    Strings wckeys;
    Strings constraints;
    Strings states; ///< As with sacct --state: jobs that were in one of them during the period.
    std::string nodes;
    Range cpu_count;
    Range node_count;
    Range limit_minutes;

    Strings fields; ///< Of sacct's, for the records' `fields`.
    SizeFormat sizes;
};

/// Steps cost slurmdbd ten times as much as job records, so they are read only on request.
enum class Next { done, read_steps };

/// Calls `visit` for each record without its steps, and once more with them if it asks. The calls come in no order,
/// from several threads at once. There is no limit to the number of jobs.
void read_jobs(const JobQuery& query, const std::function<Next(JobRecord&)>& visit);

/// Every run of the job, or of all its tasks or components, with steps, oldest first.
std::vector<JobRecord> read_job(JobId id);

/// Adds what sstat says about the steps that are running to live jobs whose steps have been read. sstat answers only
/// for the caller's own jobs, or for root, and one by one: beyond 100 such jobs it is not asked.
void add_running_steps(std::span<JobRecord* const> jobs);

/// The CPUs of the clusters that the query covers.
unsigned count_cpus(const JobQuery& query);

enum class FieldKind { text, count, size, duration, date };

struct FieldInfo {
    std::string name;
    FieldKind kind = FieldKind::text;
    bool needs_steps = false;
};

/// What `sacct --helpformat` lists, but for JobID and State, which every JobRecord has.
std::vector<FieldInfo> known_fields();

/// Reads a time as sacct's --starttime does, or a time ago, as in "7d" or "d=2,h=1". Throws UsageError.
Timestamp parse_time(const std::string& text);

/// Reads a time limit as sbatch's --time does. Throws UsageError.
Minutes parse_time_limit(const std::string& text);

/// The full name of a state, from that name or its code, in any case.
std::optional<std::string> parse_state(std::string_view text);

} // namespace burro::accounting
