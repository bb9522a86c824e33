#pragma once

#include "advice.hpp"
#include "columns.hpp"
#include "runs.hpp"

namespace burro::rseff {

struct Collection {
    ReportedRuns runs;
    Summary summary; ///< Of the runs that had no need to wait in `runs`.
    NeedsByName needs;
    Strings warnings;     ///< About damaged records.
    Strings explanations; ///< Of figures that would mislead a reader.
};

/// Asks accounting, and the nodes about live jobs. Without a selection, every job that the search finds is taken.
Collection collect(const Options& options, const Search& search, const Layout& layout, Selection* selection);

} // namespace burro::rseff
