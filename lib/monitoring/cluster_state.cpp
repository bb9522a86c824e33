#include "burro/monitoring/cluster_state.hpp"

#include "burro/host/users.hpp"
#include "burro/host_limits/logins.hpp"
#include "burro/host_limits/reboot.hpp"
#include "burro/ipc/published.hpp"
#include "burro/slurm/live_jobs.hpp"
#include "burro/slurm/owner_limits.hpp"
#include "burro/slurm/queue.hpp"

#include <algorithm>
#include <future>

namespace burro {

ClusterState::ClusterState() : cluster(applied_cluster()) {
    auto loading = std::async(std::launch::async, slurm::load_nodes);
    queue = slurm::load_queue(cluster);
    nodes = loading.get();
    const auto settings = slurm::local_settings();
    may_hide_jobs = settings.private_jobs && current_uid() != Uid::root && current_uid() != settings.slurm_user;
}

const slurm::Node* ClusterState::node_of(const Pool& pool) const {
    const auto node = std::ranges::find(nodes, pool.machine.name, &slurm::Node::name);
    return node == nodes.end() ? nullptr : &*node;
}

std::optional<PoolState> ClusterState::state_of_pool(const Pool& pool) const {
    const slurm::Node* node = node_of(pool);
    if (may_hide_jobs && node == nullptr) {
        return std::nullopt;
    }
    PoolState pool_state{.pool = pool,
                         .queue = queue,
                         .now = now(),
                         .reservations = slurm::load_reservations(pool.machine),
                         .free_licences = slurm::load_free_licences(queue),
                         .owner_limits = slurm::load_owner_limits({&pool, 1}, queue),
                         .outage = node != nullptr ? node->outage : "",
                         .held_in_private = may_hide_jobs ? std::optional(node->held) : std::nullopt};
    if (!pool_state.reservations.empty()) {
        pool_state.reboot = host_limits::reserved_reboot(pool);
    }
    // Reservations may be private, but the node's own users are told of a reboot anyway.
    if (!pool_state.reboot && pool.machine.name == cluster.here.node) {
        pool_state.reboot = host_limits::published_reboot();
        if (pool_state.reboot) {
            pool_state.reservations.push_back(
                {"reboot", pool_state.reboot->start, pool_state.reboot->end, pool.machine.cpus});
        }
    }
    return pool_state;
}

Explanation ClusterState::explain(const QueuedJob& job) const {
    const Pool* pool = cluster.pool_of_partition(job.partition);
    const auto pool_state = pool != nullptr ? state_of_pool(*pool) : std::nullopt;
    return explain_job(job, pool_state ? &*pool_state : nullptr, shown_name);
}

std::string shown_name(Uid user) {
    return printable(user_name(user));
}

} // namespace burro
