#include "burro/slurm/session_environment.hpp"

#include "burro/base/text.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

namespace burro::slurm {
namespace {

using Prefixes = std::initializer_list<std::string_view>;

void unset_variables(Prefixes prefixes, Prefixes except = {}) {
    Strings names;
    for (char* const* entry = environ; *entry != nullptr; ++entry) {
        const std::string_view text = *entry;
        const auto matches = [&](std::string_view prefix) { return text.starts_with(prefix); };
        if (std::ranges::any_of(prefixes, matches) && std::ranges::none_of(except, matches)) {
            names.emplace_back(text.substr(0, text.find('=')));
        }
    }
    for (const auto& name : names) {
        ::unsetenv(name.c_str());
    }
}

} // namespace

void forget_shell_step() {
    unset_variables({"SLURM_CPU_BIND", "SLURM_MEM_BIND", "SLURM_STEP", "SLURM_PTY_", "SLURM_MPI_TYPE=",
                     "SLURM_SRUN_COMM_", "SLURM_LAUNCH_NODE_IPADDR=", "SLURM_PROCID=", "SLURM_LOCALID=", "SLURM_GTIDS=",
                     "SLURM_OVERLAP=", "SLURM_UNBUFFEREDIO=", "SRUN_DEBUG=", "SLURM_DEBUG="});
}

void leave_sinter_session() {
    if (std::getenv(sinter_variable) == nullptr) {
        return;
    }
    // The exceptions are settings that users make for themselves.
    unset_variables({"SLURM_", "SLURMD_", "SRUN_CPUS_PER_TASK=", "CUDA_VISIBLE_DEVICES=", "ROCR_VISIBLE_DEVICES=",
                     "GPU_DEVICE_ORDINAL=", "ZE_AFFINITY_MASK=", sinter_variable},
                    {"SLURM_CONF", "SLURM_JWT=", "SLURM_CLUSTERS=", "SLURM_TIME_FORMAT=", "SLURM_MPI_TYPE=",
                     "SLURM_HINT=", "SLURM_EXIT_", "SLURM_DEBUG"});
}

} // namespace burro::slurm
