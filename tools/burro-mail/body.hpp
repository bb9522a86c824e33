#pragma once

#include "burro/policy/pool.hpp"

namespace burro {

/// For the job and the event in the environment that slurmctld gives. It waits up to 90 s for a job's last figures.
std::string mail_body(std::string_view subject, const std::optional<Pool>& pool);

} // namespace burro
