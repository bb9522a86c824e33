#pragma once

#include "burro/policy/capacity.hpp"

#include <span>

namespace burro::slurm {

/// The limits on the owners of the jobs that wait in those pools, as far as PrivateData shows them. Throws Error.
std::vector<OwnerLimit> load_owner_limits(std::span<const Pool> pools, const Queue& queue);

} // namespace burro::slurm
