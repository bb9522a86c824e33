#include "burro/slurm/nodes.hpp"

#include "burro/policy/gres.hpp"
#include "burro/slurm/live_config.hpp"
#include "burro/slurm/owner_limits.hpp"
#include "burro/slurm/queue.hpp"
#include "calls.hpp"

#include <span>

namespace burro::slurm {
namespace {

Resources held_on(const node_info_t& node) {
    std::uint16_t cpus = 0;
    std::uint64_t mib = 0;
#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(25, 5, 0)
    cpus = node.alloc_cpus;
    mib = node.alloc_memory;
#else
    slurm_get_select_nodeinfo(node.select_nodeinfo, SELECT_NODEDATA_SUBCNT, NODE_STATE_ALLOCATED, &cpus);
    slurm_get_select_nodeinfo(node.select_nodeinfo, SELECT_NODEDATA_MEM_ALLOC, NODE_STATE_ALLOCATED, &mib);
#endif
    return {cpus, Bytes::from_mib(mib), total(parse_gres(or_empty(node.gres_used)).gpus)};
}

std::string outage_of(const node_info_t& node) {
    const auto base = node.node_state & NODE_STATE_BASE;
    const bool is_up = base == NODE_STATE_IDLE || base == NODE_STATE_ALLOCATED || base == NODE_STATE_MIXED;
    const std::string state = base == NODE_STATE_UNKNOWN                                      ? "starting up"
                              : !is_up                                                        ? "down"
                              : (node.node_state & (NODE_STATE_DRAIN | NODE_STATE_FAIL)) != 0 ? "closed to new jobs"
                              : (node.node_state & NODE_STATE_NO_RESPOND) != 0                ? "not answering"
                                                                                              : "";
    return state.empty() || or_empty(node.reason).empty() ? state : fmt::format("{} ({})", state, node.reason);
}

std::vector<Node> to_nodes(int status, node_info_msg_t* message) {
    if (status != SLURM_SUCCESS && errno == ESLURM_ACCESS_DENIED) {
        return {};
    }
    check(status, "list the nodes");
    const Owned<node_info_msg_t> owned(message, slurm_free_node_info_msg);
    std::vector<Node> nodes;
    for (const auto& node : std::span(message->node_array, message->record_count)) {
        if (node.name != nullptr) {
            nodes.push_back({.name = node.name,
                             .size = {node.cpus, Bytes::from_mib(node.real_memory - node.mem_spec_limit),
                                      total(parse_gres(or_empty(node.gres)).gpus)},
                             .held = held_on(node),
                             .outage = outage_of(node),
                             .is_invalid = (node.node_state & NODE_STATE_INVALID_REG) != 0,
                             .reason = std::string(or_empty(node.reason)),
                             .slurmd_started = Timestamp{Seconds{node.slurmd_start_time}},
                             .is_reserved = (node.node_state & NODE_STATE_RES) != 0});
        }
    }
    return nodes;
}

} // namespace

std::vector<Node> load_nodes() {
    initialise();
    node_info_msg_t* message = nullptr;
    const int status = slurm_load_node(0, &message, SHOW_ALL | SHOW_DETAIL | SHOW_LOCAL);
    return to_nodes(status, message);
}

Resources free_on(const Node& node, const Pool* pool) {
    unsigned reserved = pool == nullptr && node.is_reserved ? node.size.cpus : 0;
    if (pool != nullptr && node.is_reserved) {
        for (const auto& reservation : load_reservations(pool->machine)) {
            reserved += reservation.start <= now() && now() < reservation.end ? reservation.cpus : 0;
        }
    }
    return node.outage.empty() && reserved < node.size.cpus ? node.size - node.held - Resources{reserved} : Resources{};
}

bool takes_jobs(std::string node) {
    initialise();
    node_info_msg_t* message = nullptr;
    const int status = slurm_load_node_single(&message, node.data(), SHOW_ALL);
    const auto nodes = to_nodes(status, message);
    return !nodes.empty() && nodes.front().outage.empty();
}

PoolState load_pool_state(const Pool& pool, const Queue& queue) {
    return {.pool = pool,
            .queue = queue,
            .now = now(),
            .reservations = load_reservations(pool.machine),
            .free_licences = load_free_licences(queue),
            .owner_limits = load_owner_limits({&pool, 1}, queue),
            .outage = takes_jobs(pool.machine.name) ? "" : "closed"};
}

std::optional<Seconds> max_time_of(const std::string& partition) {
    initialise();
    partition_info_msg_t* message = nullptr;
    if (slurm_load_partitions(0, &message, SHOW_ALL) != SLURM_SUCCESS) {
        return std::nullopt; // They may be private.
    }
    const Owned<partition_info_msg_t> owned(message, slurm_free_partition_info_msg);
    for (const auto& each : std::span(message->partition_array, message->record_count)) {
        if ((partition.empty() ? (each.flags & PART_FLAG_DEFAULT) != 0 : or_empty(each.name) == partition) &&
            each.max_time < NO_VAL) {
            return Minutes{each.max_time};
        }
    }
    return std::nullopt;
}

Privacy load_privacy() {
    initialise();
    const auto flags = live_config()->private_data;
    return {.jobs = (flags & PRIVATE_DATA_JOBS) != 0, .nodes = (flags & PRIVATE_DATA_NODES) != 0};
}

} // namespace burro::slurm
