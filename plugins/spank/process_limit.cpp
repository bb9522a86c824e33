// The policy's memory.max_per_process. Slurm has limits for a job and for a node, but none for a process.

#include "burro/base/text.hpp"

extern "C" {
#include <slurm/spank.h>
}
#include <sys/resource.h>

#include <algorithm>
#include <span>

/// It runs in each task while that is still root, so the task cannot raise the limit again.
extern "C" int slurm_spank_task_init_privileged(spank_t /*spank*/, int count, char** arguments) {
    constexpr std::string_view option = "process_memory=";
    for (const std::string_view argument : std::span(arguments, static_cast<std::size_t>(count))) {
        const auto bytes =
            burro::parse_number<rlim_t>(argument.starts_with(option) ? argument.substr(option.size()) : "");
        rlimit limit{};
        // Unlike a limit on address space, this leaves out mapped files and what CUDA and Java only reserve.
        if (bytes && ::getrlimit(RLIMIT_DATA, &limit) == 0) {
            limit = {std::min(limit.rlim_cur, *bytes), std::min(limit.rlim_max, *bytes)};
            ::setrlimit(RLIMIT_DATA, &limit);
        }
    }
    return ESPANK_SUCCESS;
}
