#pragma once

#include <string_view>

namespace burro::slurm {

/// How many of a job's CPUs it has only because Slurm gives out whole cores. The applied policy knows the nodes'
/// threads; without one the answer is 0.
unsigned spare_threads(unsigned asked, unsigned allocated, std::string_view nodes);

} // namespace burro::slurm
