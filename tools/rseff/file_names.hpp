#pragma once

#include "burro/base/ids.hpp"
#include "burro/base/job_name.hpp"

#include <compare>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace burro::rseff {

/// The job that a file's name suggests.
struct Guess {
    JobName job;
    /// "run_2_12345.out" is task 12345 of array 2 if there is such an array, and otherwise job 12345.
    std::optional<JobId> otherwise;
};

using FileNameReader = std::function<std::optional<Guess>(std::string_view name)>;

/// For sbatch's --output pattern; an empty one reads the usual names. Throws UsageError if it holds no job id.
FileNameReader file_name_reader(const std::string& pattern);

} // namespace burro::rseff
