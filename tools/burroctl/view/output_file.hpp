// The output of one of the caller's own jobs.
#pragma once

#include "burro/base/text.hpp"
#include "burro/efficiency/job_record.hpp"
#include "burro/host/file.hpp"

namespace burro {

/// The file of its errors, unless that is empty. Once slurmctld has forgotten the job, it is the latest file in or just
/// under the job's folder that has the job's id in its name.
std::optional<Path> find_output(const accounting::JobRecord& job);

/// The last few that are not blank, before the efficiency report.
Strings last_lines_of(const Path& file);

} // namespace burro
