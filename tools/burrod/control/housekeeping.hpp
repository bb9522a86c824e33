#pragma once

#include "burro/policy/queue.hpp"

namespace burro {

/// Mends the jobs that Slurm would otherwise leave stuck in an open project's pool.
void tend_queue(const Pool& pool, const Queue& queue);

} // namespace burro
