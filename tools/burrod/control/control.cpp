#include "control.hpp"

#include "burro/host/control_client.hpp"
#include "burro/host/duty.hpp"
#include "burro/host/log.hpp"
#include "burro/machine/reboot.hpp"
#include "burro/policy/room.hpp"
#include "burro/slurm/controller.hpp"
#include "cluster_service.hpp"
#include "gatekeeper.hpp"
#include "reclaimer.hpp"
#include "requests.hpp"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <memory>
#include <span>

namespace burro {
namespace {

using namespace std::chrono_literals;

/// The gang scheduler never resumes a held job, which would keep its memory and GPUs for ever.
void release_started_jobs(const Pool& pool, const Queue& queue) {
    for (const auto& job : queue) {
        if (job.holds_resources() && job.held_by_owner && pool.is_batch(job.partition)) {
            slurm::release(job.id);
            log("released job {}, which its owner held after it had started", raw(job.id));
        }
    }
}

/// After a change of the sharing, waiting external jobs go to the partition that is now theirs.
void move_waiting_jobs(const Pool& pool, const Queue& queue) {
    const std::string home = pool.batch_partition(UserClass::external);
    for (const auto& job : queue) {
        if (job.state == QueuedJob::State::pending && is_external(pool, job) && job.partition != home) {
            slurm::move_to_partition(job.id, home);
        }
    }
}

/// After a change to weighted sharing, nothing else would resume them. An admin's `scontrol suspend` sets priority 0.
void resume_paused_jobs(const Pool& pool, const Queue& queue) {
    std::vector<JobId> paused;
    for (const auto& job : queue) {
        if (job.state == QueuedJob::State::suspended && job.priority != 0 && pool.is_batch(job.partition)) {
            paused.push_back(job.id);
        }
    }
    if (!paused.empty()) {
        slurm::resume_after_gang(paused);
    }
}

/// The queue as last loaded, for two threads.
class LatestQueue {
public:
    std::shared_ptr<const Queue> refresh() {
        if (auto changed = slurm::load_queue_if_changed(m_seen)) {
            m_queue = std::make_shared<const Queue>(std::move(*changed));
        }
        return get();
    }

    [[nodiscard]] std::shared_ptr<const Queue> get() const { return m_queue; }

private:
    Timestamp m_seen;
    std::atomic<std::shared_ptr<const Queue>> m_queue = std::make_shared<const Queue>();
};

void tend_queue(const Pool& pool, const Queue& queue) {
    if (pool.uses_gang()) {
        release_started_jobs(pool, queue);
    } else {
        resume_paused_jobs(pool, queue);
    }
    move_waiting_jobs(pool, queue);
}

bool has_external_users(const Cluster& cluster) {
    return std::ranges::any_of(cluster.pools, &Pool::has_external_users);
}

/// The pools whose queues this host looks after.
std::span<const Pool> led_pools(const Cluster& cluster) {
    const bool leads = control::is_primary(cluster) && has_external_users(cluster);
    return leads ? std::span(cluster.pools) : std::span<const Pool>{};
}

} // namespace

void run_control() {
    std::signal(SIGPIPE, SIG_IGN);
    static Membership membership;
    // A backup controller's plugin needs the rosters too.
    repeat("membership", 15s, [](const Cluster& cluster) {
        if (cluster.here.is_controller) {
            membership.settle_all(cluster);
        }
    });
    static LatestQueue queue;
    repeat("queue", 300ms, [reclaimer = Reclaimer()](const Cluster& cluster) mutable {
        // Only on its own node can a paused victim be woken for its SIGTERM.
        const Pool* own = cluster.pool_on(cluster.here.node);
        const bool reclaims = own != nullptr && own->has_external_users() && !own->machine.gpus.empty();
        if (!reclaims && led_pools(cluster).empty()) {
            return;
        }
        const auto jobs = queue.refresh();
        if (reclaims) {
            reclaimer.act(*own, *jobs);
        }
        for (const Pool& pool : led_pools(cluster)) {
            tend_queue(pool, *jobs);
        }
    });
    // It writes to slurmdbd, whose troubles must not hold up GPU reclaim.
    repeat("overtaking", 300ms, [gatekeepers = std::map<std::string, Gatekeeper>()](const Cluster& cluster) mutable {
        for (const Pool& pool : led_pools(cluster)) {
            gatekeepers[pool.policy.pool].act(pool, *queue.get());
        }
    });
    repeat("reboots", 15s, [](const Cluster& cluster) { machine::relay_reboots(cluster); });
    serve_cluster([](Uid caller, const std::string& request) { return answer_request(membership, caller, request); });
}

} // namespace burro
