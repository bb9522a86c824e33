#include "control.hpp"

#include "../older_requests.hpp"
#include "backfiller.hpp"
#include "burro/host/log.hpp"
#include "burro/host_limits/reboot.hpp"
#include "burro/ipc/periodic_tasks.hpp"
#include "burro/ipc/port.hpp"
#include "burro/ipc/published.hpp"
#include "burro/slurm/session.hpp"
#include "housekeeping.hpp"
#include "reclaimer.hpp"
#include "requests.hpp"

namespace burro {
namespace {

using namespace std::chrono_literals;

/// The primary controller reads the queue for all pools. Without it, each must go on by itself.
bool has_claim(const Cluster& cluster, const Pool& pool, PoolQueues& queues) {
    if (!control::is_primary(cluster)) {
        try {
            return control::ask_primary(control::has_claim, pool.policy.pool, 2s);
        } catch (const Error&) {
            queues.refresh(cluster);
        }
    }
    return queues.of(pool.policy.pool)->schedule.claimant.has_value();
}

/// 0 for none.
unsigned port_on(const Cluster& cluster) {
    return control::is_primary(cluster) ? cluster.control_port().value_or(0) : 0;
}

} // namespace

void run_control() {
    PeriodicTasks tasks("burrod-control");
    slurm::initialise();
    slurm::Slurmctld slurmctld;
    ControlState state;
    Backfiller backfiller(slurmctld);
    Reclaimer reclaimer(slurmctld);
    const RequestHandler handler = handler_for(control_service(state));
    tasks.add_service([&] { serve(paths::control_socket(), handler); });

    // On the primary controller.
    tasks.add("queue", 300ms, [&](const Cluster& cluster) {
        if (!control::is_primary(cluster) || cluster.pools.empty() || !state.queues.refresh(cluster)) {
            return;
        }
        for (const Pool& pool : cluster.pools) {
            const auto view = state.queues.of(pool.policy.pool);
            try_or_log(pool.policy.pool, [&] { backfiller.act({pool, view->jobs, now()}, view->schedule); });
            try_or_log(pool.policy.pool, [&] { fix_stuck_jobs(slurmctld, pool, view->jobs); });
        }
    });
    tasks.add("summaries", 200ms, [&](const Cluster&) { state.summaries.make_pass(); });
    // The port opens, moves and closes as the policy changes.
    std::atomic<unsigned> wanted_port = 0;
    tasks.add("policy", 200ms, [&](const Cluster& cluster) { wanted_port = port_on(cluster); });
    tasks.add_unwatched("port", 200ms, [&](const Cluster& cluster) {
        if (const unsigned port = wanted_port = port_on(cluster); port != 0) {
            serve(static_cast<std::uint16_t>(port), signer_of(cluster), handler, [&] { return wanted_port == port; });
        }
    });

    // On every controller, since a backup's plugin needs these too.
    tasks.add("membership", 15s, [&](const Cluster& cluster) {
        if (cluster.here.is_controller) {
            state.membership.reconcile_all(cluster);
        }
    });
    tasks.add("reboots", 15s, [](const Cluster& cluster) { host_limits::relay_reboots(cluster); });

    // On a pool's node, because only there can a paused victim be woken for its signals.
    tasks.add("reclaim", 300ms, [&](const Cluster& cluster) {
        if (const Pool* own = cluster.pool_on(cluster.here.node);
            own != nullptr && own->has_external_users() && own->may_reclaim(total(own->machine.gpus))) {
            reclaimer.act(cluster, *own, has_claim(cluster, *own, state.queues), now());
        }
    });
    tasks.run([&] { backfiller.stop(applied_cluster(), now()); });
}

} // namespace burro
