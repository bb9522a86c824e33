#pragma once

#include "burro/policy/enrolment.hpp"
#include "burro/slurm_config/conf_file.hpp"

namespace burro {

/// Each way in which the running slurmctld would lose a job by reading `after`, with what to do about it.
Strings obstacles_to(const slurm_config::ConfFile& on_disk, const slurm_config::ConfFile& after, const People& people);

} // namespace burro
