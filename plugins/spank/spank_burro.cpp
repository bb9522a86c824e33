// The SPANK entry points. They only route by context, and never fail a job.

#include "burro/slurm/session_environment.hpp"

#include <exception>

// spank.h declares the hooks outside its own extern "C", and C++ would hide SPANK_PLUGIN's constants.
extern "C" {
#include <slurm/spank.h>
extern const char plugin_name[];
extern const char plugin_type[];
extern const unsigned int plugin_version;
extern const unsigned int spank_plugin_version;
SPANK_PLUGIN(burro, 1)
}

extern "C" int slurm_spank_init(spank_t /*spank*/, int /*argc*/, char** /*argv*/) {
    try {
        if (spank_context() == S_CTX_ALLOCATOR) {
            burro::slurm::leave_sinter_session();
        }
    } catch (const std::exception& error) {
        slurm_error("burro: %s", error.what());
    }
    return ESPANK_SUCCESS;
}
