#include "burro/policy/request.hpp"

#include <algorithm>

namespace burro {
namespace {

/// Stops far above any limit, so that an absurd request cannot wrap round to a modest one.
std::uint64_t times(std::uint64_t a, std::uint64_t b) {
    constexpr std::uint64_t ceiling = std::uint64_t{1} << 62U;
    return b != 0 && a > ceiling / b ? ceiling : a * b;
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
            const auto all =
                static_cast<unsigned>(std::min<std::uint64_t>(times(count, std::max(factor, 1U)), 1U << 20U));
            result.gpus[model] = std::max(result.gpus[model], all);
        }
    };
    const unsigned nodes = request.nodes.value_or(1);
    include(request.gres_per_node, nodes);
    include(request.gres_per_job, 1);
    include(request.gres_per_socket, std::min(request.sockets.value_or(1), 1024U) * std::min(nodes, 1U << 20U));
    include(request.gres_per_task,
            request.tasks.value_or(std::min(request.tasks_on_node.value_or(1), 2048U) * std::min(nodes, 1U << 20U)));
    return result;
}

Demand demand_of(const JobRequest& request, const Pool& pool) {
    Demand demand{.gres = gpus_of(request)};
    const std::uint64_t gpus = total(demand.gres.gpus);
    const std::uint64_t tasks = request.tasks.value_or(request.tasks_on_node.value_or(1));
    const std::uint64_t all_tasks = std::max(tasks, times(gpus, request.tasks_per_gpu.value_or(0)));
    demand.cpus = std::max<std::uint64_t>({1, request.cpus.value_or(0), request.cpus_on_node.value_or(0),
                                           times(request.overcommit ? 1 : all_tasks, request.cpus_per_task.value_or(1)),
                                           times(gpus, request.cpus_per_gpu.value_or(0))});

    using Per = JobRequest::Memory::Per;
    auto memory = request.memory;
    if (const auto usual = pool.default_memory_per_cpu();
        usual && (!memory || (memory->per == Per::gpu && gpus == 0))) {
        memory = {Per::cpu, *usual};
    }
    if (memory) {
        const std::uint64_t factor = memory->per == Per::cpu ? demand.cpus : memory->per == Per::gpu ? gpus : 1;
        demand.memory = memory->size.count == 0 ? pool.machine.memory : Bytes{times(memory->size.count, factor)};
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
         &R::cpus_per_gpu, &R::memory, &R::gres_per_node, &R::gres_per_job, &R::gres_per_socket, &R::gres_per_task,
         &R::nice, &R::exclusive, &R::reserves_cores);
    return current;
}

} // namespace burro
