#include "burro/slurm/session.hpp"

#include <slurm/slurm.h>

#include <cstdlib>
#include <mutex>

// Slurm's slurmdbd plugin calls this when a connection drops, but libslurm does not export it. Without
// this definition the dynamic linker would end the process there.
extern "C" const char* slurmdbd_msg_type_2_str(int /*type*/, int /*as_enum*/) {
    return "request";
}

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
