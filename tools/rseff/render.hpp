#pragma once

#include "options.hpp"
#include "table.hpp"

namespace burro::rseff {

/// The table in the options' style. As in reportseff, a single column of text has no heading and no padding.
std::string render(const Table& table, const Options& options);

} // namespace burro::rseff
