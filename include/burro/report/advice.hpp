#pragma once

#include "burro/report/report.hpp"

namespace burro {

/// What to ask for next time, as whole sentences; usually none. For the tasks of an array, it fits them all.
Strings advise(std::span<const JobReport> runs, const std::optional<Pool>& pool);

} // namespace burro
