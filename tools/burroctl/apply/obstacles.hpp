#pragma once

#include "burro/policy/enrolment.hpp"
#include "burro/setup/conf_file.hpp"

namespace burro {

/// Each way in which the running slurmctld would lose a job by reading `after`, with what to do about it.
Strings obstacles_to(const setup::ConfFile& on_disk, const setup::ConfFile& after, const People& people);

} // namespace burro
