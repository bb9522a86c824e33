#pragma once

#include "burro/slurm/accounting.hpp"
#include "options.hpp"
#include "table.hpp"

namespace burro::rseff {

enum class Content {
    field,        ///< The job's value of one of sacct's fields, or else the first step's.
    peak_field,   ///< Its value in the step where `peak_of` is largest.
    summed_field, ///< Its sum over the steps.
    job_id,
    state,
    time_efficiency,
    cpu_efficiency,
    memory_efficiency,
    gpu_efficiency,
    gpu_memory_efficiency,
    energy,
    memory_used,
    gpu_memory_used,
    wasted,
    attempt,
    lost_time,
    source,
    file,
    node,
    device,
};

struct Column {
    Heading heading;
    Content content = Content::field;
    accounting::FieldKind kind = accounting::FieldKind::text;
    std::size_t field = 0; ///< Indexes into the layout's fields.
    std::size_t peak_of = 0;
};

/// The columns of a report, and what they need from accounting.
struct Layout {
    std::vector<Column> columns;
    std::optional<Column> sort_key; ///< If the order is a column's. It need not be shown.

    Strings fields;
    bool needs_steps = false;
    bool needs_cpu = false;
    bool needs_memory = false;
    bool needs_gpus = false;

    [[nodiscard]] bool needs_usage() const { return needs_cpu || needs_memory || needs_gpus; }
};

/// Throws UsageError.
Layout make_layout(const Options& options, bool has_files);

Strings column_names();

} // namespace burro::rseff
