// The part of session.hpp that needs no libslurm.

#include "burro/build_info.hpp"
#include "burro/slurm/session.hpp"

#include <cstdlib>

namespace burro::slurm {

Path config_path() {
    if (const char* chosen = std::getenv("SLURM_CONF")) {
        return chosen;
    }
    const Path fetched = "/run/slurm/conf/slurm.conf";
    return !std::filesystem::exists(build_info::slurm_conf) && std::filesystem::exists(fetched)
               ? fetched
               : Path(build_info::slurm_conf);
}

std::string program(std::string_view name) {
    return Path(build_info::slurm_prefix) / (name == "slurmd" ? "sbin" : "bin") / name;
}

} // namespace burro::slurm
