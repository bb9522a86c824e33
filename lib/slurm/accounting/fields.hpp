#pragma once

#include "site.hpp"

namespace burro::accounting {

/// One of sacct's fields. A job or a step that does not have it has no function.
struct FieldReader {
    std::string name;
    FieldKind kind = FieldKind::text;
    std::function<Field(const SlurmJob&, const Site&)> of_job;
    std::function<Field(const SlurmStep&, const Site&)> of_step;
    /// The job's value is a sum over its steps.
    bool sums_steps = false;
};

const std::vector<FieldReader>& field_readers();

} // namespace burro::accounting
