#pragma once

#include "burro/efficiency/job_record.hpp"
#include "burro/slurm/database.hpp"

namespace burro::accounting {

/// Sets the AdminComment of exactly this ended run, and of no other run or task of the job. The caller commits.
/// slurmdbd puts the text into SQL as it is, so it must be a JS1 summary. Throws what Database does.
void set_summary(const slurm::Database& database, const JobRecord& run, std::string summary);

/// Whether the user is an operator or an administrator, from whom PrivateData hides nothing.
bool is_operator(const std::string& user);

} // namespace burro::accounting
