#pragma once

#include "burro/report/report.hpp"

namespace burro {

/// To a size that a person would write.
Bytes round_size_up(Bytes size);

/// A size that the run certainly stayed under, if there is one from which a limit may be set.
std::optional<Bytes> memory_bound(const accounting::JobRecord& job, const Usage& usage);

/// How many CPUs it kept busy on average, if that shows what it can use.
std::optional<double> busy_cpus(const accounting::JobRecord& job, const Usage& usage);

/// What to ask for next time, as whole sentences; usually none. For the tasks of an array, it fits them all.
Strings advise(std::span<const JobReport> runs, const std::optional<Pool>& pool);

} // namespace burro
