#pragma once

#include "burro/policy/enrolment.hpp"
#include "plan.hpp"

namespace burro {

/// What the plan's files change outside the pools, compared with what slurmctld runs with. `texts` has all of
/// Slurm's files as they will be.
Strings plan_outside(const Plan& plan, const Cluster& cluster, const Path& slurm_conf,
                     const slurm_config::FileTexts& texts, const People& people);

} // namespace burro
