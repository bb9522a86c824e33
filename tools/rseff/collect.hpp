#pragma once

#include "columns.hpp"
#include "runs.hpp"

namespace burro::rseff {

struct Collection {
    ReportedRuns runs;
    Strings warnings;     ///< About damaged records.
    Strings explanations; ///< Of figures that would mislead a reader.
};

/// Asks accounting, and the nodes about live jobs. Without a selection, every job that the search finds is taken.
Collection collect(const Options& options, const Search& search, const Layout& layout, Selection* selection);

} // namespace burro::rseff
