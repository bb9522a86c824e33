#pragma once

#include "burro/report/report.hpp"
#include "burro/slurm/accounting.hpp"

namespace burro {

/// A damaged summary is as good as none.
std::optional<Usage> readable_summary(const accounting::JobRecord& job);

/// The one order in which every tool looks for a run's usage: its summary, then its nodes' burrod, and for what is
/// still lacking Slurm's steps. Each report comes with its summary, if it has one, and with its ended steps, if that
/// leaves gaps.
void complete_usage(std::span<JobReport> reports);

/// Calls `visit` with each run that has started and its usage, one at a time and in no order. Only live jobs are kept.
void read_usage(const accounting::JobQuery& query, const std::function<void(const JobReport&)>& visit);

} // namespace burro
