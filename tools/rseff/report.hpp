#pragma once

#include "options.hpp"

namespace burro::rseff {

/// Prints the report that the options ask for.
void report(const Options& options);

} // namespace burro::rseff
