#include "burro/policy/waiting.hpp"

#include <fmt/core.h>

namespace burro {

std::string explain_wait(const QueuedJob& job) {
    using Wait = QueuedJob::Wait;
    switch (job.wait) {
    case Wait::resources:
        return fmt::format("is waiting for {}{}{} to be free", counted(job.cpus, "CPU"),
                           job.gpus.empty() ? "" : ", " + counted(total(job.gpus), "GPU"),
                           job.memory.count == 0 ? "" : " and " + slurm_size(job.memory) + " of memory");
    case Wait::untried:
        return "is waiting for the scheduler's next round";
    case Wait::turn:
        return "is waiting behind jobs of a higher priority";
    case Wait::cpu_cap:
        return fmt::format("is waiting for {} that other batch jobs hold", counted(job.cpus, "CPU"));
    case Wait::memory_cap:
        return "is waiting because external jobs together hold all the memory that they may";
    case Wait::held:
        return "is held until someone runs `scontrol release`";
    case Wait::dependency:
        return "is waiting for the jobs that it depends on";
    case Wait::begin_time:
        return "is waiting for its begin time";
    case Wait::node:
        return "is waiting because the node is down, or reserved before the job would end; a shorter -t may start now";
    case Wait::other:
        break;
    }
    return fmt::format("is waiting on a limit of this site; `squeue -j {}` names it", raw(job.id));
}

} // namespace burro
