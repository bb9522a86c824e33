#pragma once

#include "fields.hpp"

namespace burro::accounting {

enum class Steps { left_out, included };

/// Turns libslurm's records into plain values.
class RecordMaker {
public:
    /// Throws Error for a field that sacct does not have.
    RecordMaker(const Site& site, const Strings& fields);

    JobRecord operator()(SlurmJob& job, Steps steps) const;

private:
    [[nodiscard]] StepRecord step_record(const SlurmStep& step) const;

    const Site& m_site;
    std::vector<const FieldReader*> m_fields;
};

} // namespace burro::accounting
