#include "control.hpp"

#include "backfiller.hpp"
#include "burro/base/error.hpp"
#include "burro/host/log.hpp"
#include "burro/host/users.hpp"
#include "burro/host_limits/reboot.hpp"
#include "burro/ipc/control_client.hpp"
#include "burro/ipc/periodic_tasks.hpp"
#include "burro/ipc/published.hpp"
#include "cluster_service.hpp"
#include "housekeeping.hpp"
#include "pool_queues.hpp"
#include "queue_views.hpp"
#include "reclaimer.hpp"
#include "requests.hpp"

#include <span>

namespace burro {
namespace {

using namespace std::chrono_literals;

/// The pools whose queues this host looks after.
std::span<const Pool> led_pools(const Cluster& cluster) {
    return control::is_primary(cluster) ? std::span(cluster.pools) : std::span<const Pool>{};
}

/// The primary controller reads the queue for all pools. Without it, each must go on by itself.
bool has_claim(const Cluster& cluster, const Pool& pool, PoolQueues& queues) {
    if (!control::is_primary(cluster)) {
        try {
            return !control::ask_primary(fmt::format("{} {}", control::has_claim, pool.policy.pool), 2s).empty();
        } catch (const Error&) {
            queues.refresh(cluster);
        }
    }
    return queues.of(pool.policy.pool)->schedule.claimant.has_value();
}

void add_pool_tasks(PeriodicTasks& tasks, PoolQueues& queues, Backfiller& backfiller) {
    tasks.add("queue", 300ms, [&](const Cluster& cluster) {
        const auto pools = led_pools(cluster);
        if (pools.empty() || !queues.refresh(cluster)) {
            return;
        }
        for (const Pool& pool : pools) {
            const auto view = queues.of(pool.policy.pool);
            try_or_log(pool.policy.pool, [&] { backfiller.act(pool, view->jobs, view->schedule); });
            try_or_log(pool.policy.pool, [&] { tend_queue(pool, view->jobs); });
        }
    });
    // Only on its own node can a paused victim be woken for its signals.
    tasks.add("reclaim", 300ms, [&queues, reclaimer = Reclaimer()](const Cluster& cluster) mutable {
        if (const Pool* own = cluster.pool_on(cluster.here.node);
            own != nullptr && own->has_external_users() && own->may_reclaim(total(own->machine.gpus))) {
            reclaimer.act(cluster, *own, has_claim(cluster, *own, queues));
        }
    });
    tasks.add("reboots", 15s, [](const Cluster& cluster) { host_limits::relay_reboots(cluster); });
}

} // namespace

void run_control() {
    PeriodicTasks tasks("burrod-control");
    Backfiller backfiller;
    Membership membership;
    PoolQueues queues;
    QueueViews queue_views;

    // A backup controller's plugin needs the rosters too.
    tasks.add("membership", 15s, [&](const Cluster& cluster) {
        if (cluster.here.is_controller) {
            membership.settle_all(cluster);
        }
    });
    add_pool_tasks(tasks, queues, backfiller);

    serve_cluster(tasks, [&](Uid caller, const std::string& request) -> std::string {
        const auto words = split(request, ' ');
        const bool is_from_daemon = words.size() == 2 && (caller == Uid::root || caller == current_uid());
        if (is_from_daemon && words[0] == control::has_claim) {
            return queues.of(std::string(words[1]))->schedule.claimant ? "yes" : "";
        }
        if (is_from_daemon && words[0] == control::queue_view) {
            return queue_views.encoded(std::string(words[1]));
        }
        return answer_request(membership, caller, request);
    });
    tasks.run([&] { backfiller.stop(applied_cluster()); });
}

} // namespace burro
