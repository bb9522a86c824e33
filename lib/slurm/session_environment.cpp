#include "burro/slurm/session_environment.hpp"

#include "burro/base/text.hpp"
#include "burro/host/file.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sys/stat.h>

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

void take_environment_of_job() {
    const std::string own_job = "SLURM_JOB_ID=" + std::string(or_empty(std::getenv("SLURM_JOB_ID")));
    for (const auto& process : std::filesystem::directory_iterator("/proc")) {
        if (struct stat status{}; ::stat(process.path().c_str(), &status) != 0 || status.st_uid != ::getuid()) {
            continue;
        }
        Strings entries;
        std::ifstream file(process.path() / "environ");
        for (std::string entry; std::getline(file, entry, '\0');) {
            entries.push_back(entry);
        }
        const auto has = [&](std::string_view prefix) {
            return std::ranges::any_of(entries, [&](const std::string& entry) { return entry.starts_with(prefix); });
        };
        // Only slurmd sets the first, and only srun's tasks have the second.
        if (contains(entries, own_job) && has("SLURMD_NODENAME=") && !has("SLURM_STEP_ID=")) {
            unset_variables({"SLURM_"}, {"SLURM_CONF"});
            for (const auto& entry : entries) {
                if (entry.starts_with("SLURM_")) {
                    const auto equals = entry.find('=');
                    ::setenv(entry.substr(0, equals).c_str(), entry.substr(equals + 1).c_str(), 1);
                }
            }
            return;
        }
    }
}

void leave_sinter_session() {
    if (std::getenv(sinter_variable) != nullptr) {
        forget_job();
    }
}

void forget_job() {
    // The exceptions are settings that users make for themselves.
    unset_variables({"SLURM_", "SLURMD_", "SRUN_CPUS_PER_TASK=", "CUDA_VISIBLE_DEVICES=", "ROCR_VISIBLE_DEVICES=",
                     "GPU_DEVICE_ORDINAL=", "ZE_AFFINITY_MASK=", sinter_variable},
                    {"SLURM_CONF", "SLURM_JWT=", "SLURM_CLUSTERS=", "SLURM_TIME_FORMAT=", "SLURM_MPI_TYPE=",
                     "SLURM_HINT=", "SLURM_EXIT_", "SLURM_DEBUG"});
}

} // namespace burro::slurm
