#include "burro/slurm/live_config.hpp"

#include "burro/base/error.hpp"
#include "burro/slurm/session.hpp"

namespace burro::slurm {

std::shared_ptr<const slurm_conf_t> live_config() {
    initialise();
    slurm_conf_t* config = nullptr;
    if (slurm_load_ctl_conf(0, &config) != SLURM_SUCCESS) {
        throw Error("slurmctld could not give its configuration: {}", slurm_strerror(errno));
    }
#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(26, 5, 0)
    return {config, slurm_free_conf};
#else
    return {config, slurm_free_ctl_conf};
#endif
}

} // namespace burro::slurm
