#include "burro/view/survey.hpp"

#include "burro/host/users.hpp"
#include "burro/link/published.hpp"
#include "burro/machine/logins.hpp"
#include "burro/machine/reboot.hpp"
#include "burro/slurm/live_jobs.hpp"
#include "burro/slurm/owner_limits.hpp"
#include "burro/slurm/queue.hpp"

#include <algorithm>
#include <future>

namespace burro {

Survey::Survey() : cluster(applied_cluster()) {
    auto loading = std::async(std::launch::async, slurm::load_nodes);
    queue = slurm::load_queue(cluster);
    nodes = loading.get();
    const auto settings = slurm::local_settings();
    may_hide_jobs = settings.private_jobs && current_uid() != Uid::root && current_uid() != settings.slurm_user;
}

const slurm::Node* Survey::node_of(const Pool& pool) const {
    const auto node = std::ranges::find(nodes, pool.machine.name, &slurm::Node::name);
    return node == nodes.end() ? nullptr : &*node;
}

std::optional<Scene> Survey::scene_of(const Pool& pool) const {
    const slurm::Node* node = node_of(pool);
    if (may_hide_jobs && node == nullptr) {
        return std::nullopt;
    }
    Scene scene{.pool = pool,
                .queue = queue,
                .now = now(),
                .reservations = slurm::load_reservations(pool.machine),
                .free_licences = slurm::load_free_licences(queue),
                .owner_limits = slurm::load_owner_limits({&pool, 1}, queue),
                .outage = node != nullptr ? node->outage : "",
                .held_in_private = may_hide_jobs ? std::optional(node->held) : std::nullopt};
    if (!scene.reservations.empty()) {
        scene.reboot = machine::reserved_reboot(pool);
    }
    // Reservations may be private, but the node's own users are told of a reboot anyway.
    if (!scene.reboot && pool.machine.name == cluster.here.node) {
        scene.reboot = machine::published_reboot();
        if (scene.reboot) {
            scene.reservations.push_back({"reboot", scene.reboot->start, scene.reboot->end, pool.machine.cpus});
        }
    }
    return scene;
}

Explanation Survey::explain(const QueuedJob& job) const {
    const Pool* pool = cluster.pool_of_partition(job.partition);
    const auto scene = pool != nullptr ? scene_of(*pool) : std::nullopt;
    return explain_job(job, scene ? &*scene : nullptr, shown_name);
}

std::string shown_name(Uid user) {
    return printable(user_name(user));
}

} // namespace burro
