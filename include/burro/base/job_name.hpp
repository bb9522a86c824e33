#pragma once

#include "burro/base/error.hpp"
#include "burro/base/ids.hpp"

#include <compare>
#include <optional>
#include <string>

namespace burro {

using NoSuchJob = ErrorWithStatus<3>;

/// A job as people name it.
struct JobName {
    enum class Part { whole, task, component, waiting_tasks };

    JobId id{}; ///< That of an array or a heterogeneous job stands for all of it.
    Part part = Part::whole;
    std::uint32_t index = 0;

    /// As Slurm spells it. An array's waiting tasks go by its id.
    [[nodiscard]] std::string text() const;
    friend std::strong_ordering operator<=>(const JobName&, const JobName&) = default;
};

std::optional<JobId> parse_job_id(std::string_view text);
/// Reads "123", "123_4", "123+1" or "123_[5-9]".
std::optional<JobName> parse_job_name(std::string_view text);
/// Also takes a step, as in "123.batch", for its job, and "123_*" or "123_[5-9]" for the array. Throws UsageError.
JobName typed_job_name(std::string_view typed);

} // namespace burro
