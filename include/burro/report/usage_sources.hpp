#pragma once

#include "burro/report/report.hpp"

namespace burro {

/// The one order in which every tool looks for a run's usage: its summary, then its nodes' burrod, and for what is
/// still lacking Slurm's steps. Each report comes with its summary, if it has one, and with its ended steps, if that
/// leaves gaps.
void complete_usage(std::span<JobReport> reports);

} // namespace burro
