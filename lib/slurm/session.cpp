#include "burro/slurm/session.hpp"

#include <slurm/slurm.h>

#include <cstdlib>
#include <mutex>

namespace burro::slurm {

Path config_path() {
    const char* chosen = std::getenv("SLURM_CONF");
    return chosen != nullptr ? chosen : "/etc/slurm/slurm.conf";
}

void initialise() {
    static std::once_flag once;
    std::call_once(once, [] { slurm_init(nullptr); });
}

} // namespace burro::slurm
