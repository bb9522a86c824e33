#pragma once

#include "answer.hpp"
#include "burro/base/job_name.hpp"
#include "burro/policy/cluster.hpp"

namespace burro {

/// For a job that has left the queue. Throws NoSuchJob.
Answer answer_from_records(const JobName& name, const Cluster& cluster);

/// "1-3,8" for 1, 2, 3 and 8.
std::string as_ranges(std::vector<std::uint32_t> numbers);

} // namespace burro
