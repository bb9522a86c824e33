#pragma once

#include "burro/efficiency/measured_usage.hpp"

// Slurm's PrivateData=jobs, for daemons that answer users.
namespace burro::slurm {

/// When Slurm cannot be asked, the answer is no.
bool sees_all_jobs(Uid caller);

void hide_private(std::vector<Measurement>& measurements, Uid caller);

} // namespace burro::slurm
