// This folder has all that we use of Slurm beyond its public headers. No compiler can tell whether it still holds, so
// each file says what to compare in the source of a new release. After that, widen the range here.
#pragma once

#include <slurm/slurm.h>

#if SLURM_VERSION_NUMBER < SLURM_VERSION_NUM(22, 5, 0) || SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(26, 6, 0)
#error "slurm-burro supports Slurm 22.05 to 26.05. For another release, see lib/slurm/internals/checked_releases.hpp."
#endif
