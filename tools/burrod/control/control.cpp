#include "control.hpp"

#include "boards.hpp"
#include "burro/base/error.hpp"
#include "burro/host/users.hpp"
#include "burro/link/control_client.hpp"
#include "burro/link/duty.hpp"
#include "burro/machine/reboot.hpp"
#include "cluster_service.hpp"
#include "gatekeeper.hpp"
#include "housekeeping.hpp"
#include "pool_queues.hpp"
#include "reclaimer.hpp"
#include "requests.hpp"

#include <csignal>
#include <span>

namespace burro {
namespace {

using namespace std::chrono_literals;

/// The pools whose queues this host looks after.
std::span<const Pool> led_pools(const Cluster& cluster) {
    const bool leads = control::is_primary(cluster) && cluster.policy.profile == Profile::open_project;
    return leads ? std::span(cluster.pools) : std::span<const Pool>{};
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
    return queues.of(pool.policy.pool)->has_claim;
}

void start_pool_duties(PoolQueues& queues) {
    repeat("queue", 300ms, [&queues, reclaimer = Reclaimer()](const Cluster& cluster) mutable {
        const auto pools = led_pools(cluster);
        if (!pools.empty()) {
            queues.refresh(cluster);
        }
        // Only on its own node can a paused victim be woken for its SIGTERM.
        if (const Pool* own = cluster.pool_on(cluster.here.node);
            own != nullptr && own->has_external_users() && !own->machine.gpus.empty()) {
            reclaimer.act(*own, has_claim(cluster, *own, queues));
        }
        for (const Pool& pool : pools) {
            tend_queue(pool, queues.of(pool.policy.pool)->jobs);
        }
    });
    // It writes to slurmdbd, whose troubles must not hold up GPU reclaim.
    repeat("overtaking", 300ms,
           [&queues, gatekeepers = std::map<std::string, Gatekeeper>()](const Cluster& cluster) mutable {
               for (const Pool& pool : led_pools(cluster)) {
                   gatekeepers[pool.policy.pool].act(pool, queues.of(pool.policy.pool)->jobs);
               }
           });
    repeat("reboots", 15s, [](const Cluster& cluster) { machine::relay_reboots(cluster); });
}

} // namespace

void run_control() {
    std::signal(SIGPIPE, SIG_IGN);
    static Membership membership;
    static PoolQueues queues;
    static Boards boards;

    // A backup controller's plugin needs the rosters too.
    repeat("membership", 15s, [](const Cluster& cluster) {
        if (cluster.here.is_controller) {
            membership.settle_all(cluster);
        }
    });
    start_pool_duties(queues);

    serve_cluster([](Uid caller, const std::string& request) -> std::string {
        const auto words = split(request, ' ');
        const bool is_from_daemon = words.size() == 2 && (caller == Uid::root || caller == current_uid());
        if (is_from_daemon && words[0] == control::has_claim) {
            return queues.of(std::string(words[1]))->has_claim ? "yes" : "";
        }
        if (is_from_daemon && words[0] == control::board) {
            return boards.encoded(std::string(words[1]));
        }
        return answer_request(membership, caller, request);
    });
}

} // namespace burro
