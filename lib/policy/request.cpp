#include "burro/policy/request.hpp"

#include <algorithm>

namespace burro {
namespace {

/// Stops far above any limit, so that an absurd request cannot wrap round to a modest one.
std::uint64_t times(std::uint64_t a, std::uint64_t b) {
    constexpr std::uint64_t ceiling = std::uint64_t{1} << 62U;
    return b != 0 && a > ceiling / b ? ceiling : a * b;
}

std::uint64_t divided_up(std::uint64_t amount, std::uint64_t part) {
    return amount / part + (amount % part == 0 ? 0 : 1);
}

unsigned at_most_all_gpus(std::uint64_t count) {
    return static_cast<unsigned>(std::min<std::uint64_t>(count, 1U << 20U));
}

/// The CPUs that the job's tasks and GPUs need, before Slurm rounds them up to cores.
std::uint64_t cpus_asked(const JobRequest& request, const Machine& machine, std::uint64_t tasks, std::uint64_t gpus) {
    const auto per_gpu = request.cpus_per_gpu         ? request.cpus_per_gpu
                         : request.sets_cpus_per_task ? std::nullopt
                                                      : machine.default_cpus_per_gpu;
    return std::max<std::uint64_t>({1, request.cpus.value_or(0), request.cpus_on_node.value_or(0),
                                    times(tasks, request.cpus_per_task.value_or(1)), times(gpus, per_gpu.value_or(0))});
}

std::optional<JobRequest::Memory> memory_asked(const JobRequest& request, const Pool& pool, std::uint64_t gpus) {
    using Per = JobRequest::Memory::Per;
    if (request.memory && (request.memory->per != Per::gpu || gpus > 0)) {
        return request.memory;
    }
    const auto per_cpu = pool.default_memory_per_cpu();
    if (per_cpu && gpus > 0 && pool.machine.default_memory_per_gpu) {
        return {{Per::gpu, *pool.machine.default_memory_per_gpu}};
    }
    return per_cpu ? std::optional<JobRequest::Memory>({Per::cpu, *per_cpu}) : std::nullopt;
}

} // namespace

GpuList gpus_of(const JobRequest& request) {
    GpuList result;
    const auto include = [&](JobRequest::Text text, unsigned factor) {
        if (!text) {
            return;
        }
        const GpuList list = parse_gres(*text);
        result.names_a_fraction |= list.names_a_fraction;
        for (const auto& [model, count] : list.gpus) {
            result.gpus[model] = std::max(result.gpus[model], at_most_all_gpus(times(count, std::max(factor, 1U))));
        }
        for (const auto& [name, count] : list.others) {
            result.others[name] = std::max(result.others[name], times(count, std::max(factor, 1U)));
        }
    };
    const unsigned nodes = request.nodes.value_or(1);
    include(request.gres_per_node, nodes);
    include(request.gres_per_job, 1);
    include(request.gres_per_socket, std::min(request.sockets.value_or(1), 1024U) * std::min(nodes, 1U << 20U));
    include(request.gres_per_task,
            request.tasks.value_or(std::min(request.tasks_on_node.value_or(1), 2048U) * std::min(nodes, 1U << 20U)));
    if (result.gpus.empty() && request.tasks_per_gpu && request.tasks >= request.tasks_per_gpu) {
        result.gpus[""] = at_most_all_gpus(*request.tasks / *request.tasks_per_gpu);
    }
    return result;
}

Demand demand_of(const JobRequest& request, const Pool& pool) {
    using Per = JobRequest::Memory::Per;
    const Machine& machine = pool.machine;
    Demand demand{.gres = gpus_of(request)};
    const std::uint64_t gpus = total(demand.gres.gpus);
    const std::uint64_t tasks = request.overcommit
                                    ? 1
                                    : std::max<std::uint64_t>(request.tasks.value_or(request.tasks_on_node.value_or(1)),
                                                              times(gpus, request.tasks_per_gpu.value_or(0)));
    auto memory = memory_asked(request, pool, gpus);
    std::uint64_t cpus = cpus_asked(request, machine, tasks, gpus);
    if (const auto most = machine.max_memory_per_cpu; most && memory && memory->per == Per::node) {
        cpus = std::max(cpus, divided_up(memory->size.mib(), most->mib()));
    } else if (most && memory && memory->per == Per::cpu && memory->size > *most) {
        const auto factor = divided_up(memory->size.mib(), most->mib());
        cpus = times(cpus, factor);
        memory->size = Bytes::from_mib(divided_up(memory->size.mib(), factor));
    }

    const unsigned threads =
        std::min(request.threads_per_core.value_or(machine.threads_per_core), machine.threads_per_core);
    std::uint64_t cores = divided_up(cpus, threads);
    if (request.tasks_per_core.value_or(machine.one_task_per_core ? 1 : 0) == 1) {
        // Slurm may take each further CPU for a task.
        const unsigned each = request.cpus_per_task.value_or(1);
        cores = times(divided_up(cpus, each), divided_up(each, threads));
    }
    demand.cpus = times(cores, machine.threads_per_core);

    if (memory) {
        const std::uint64_t factor = memory->per == Per::cpu   ? times(cores, threads)
                                     : memory->per == Per::gpu ? gpus
                                                               : 1;
        demand.memory = memory->size.count == 0 ? machine.memory : Bytes{times(memory->size.count, factor)};
    }
    return demand;
}

JobRequest merged(JobRequest current, const JobRequest& change) {
    // A new CPU or task count replaces all that was derived from the old one.
    if (change.cpus || change.tasks || change.cpus_per_task) {
        current.cpus.reset();
    }
    const auto take = [&](auto... fields) {
        ((current.*fields = change.*fields ? change.*fields : current.*fields), ...);
    };
    using R = JobRequest;
    take(&R::partition, &R::account, &R::qos, &R::node_list, &R::features, &R::time_limit, &R::time_min, &R::nodes,
         &R::sockets, &R::cpus, &R::cpus_on_node, &R::tasks, &R::tasks_on_node, &R::tasks_per_gpu, &R::cpus_per_task,
         &R::cpus_per_gpu, &R::threads_per_core, &R::tasks_per_core, &R::sets_cpus_per_task, &R::memory,
         &R::gres_per_node, &R::gres_per_job, &R::gres_per_socket, &R::gres_per_task, &R::nice, &R::exclusive,
         &R::reserves_cores);
    return current;
}

} // namespace burro
