#pragma once

#include "burro/efficiency/job_record.hpp"

namespace burro::accounting {

/// Who cancelled the run, once slurmdbd knows. Throws what Database does.
std::optional<Uid> find_canceller(const JobRecord& run);

} // namespace burro::accounting
