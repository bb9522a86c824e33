#include "burro/slurm/session.hpp"

#include <slurm/slurm.h>

#include <mutex>

namespace burro::slurm {

void initialise() {
    static std::once_flag once;
    std::call_once(once, [] { slurm_init(nullptr); });
}

} // namespace burro::slurm
