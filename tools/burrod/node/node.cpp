#include "node.hpp"

#include "../older_requests.hpp"
#include "burro/base/error.hpp"
#include "burro/ipc/paths.hpp"
#include "burro/ipc/periodic_tasks.hpp"
#include "burro/ipc/socket.hpp"
#include "burro/slurm/session.hpp"
#include "controller_link.hpp"
#include "idle_gpus.hpp"
#include "requests.hpp"
#include "summary_uploader.hpp"
#include "weights.hpp"

#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

namespace burro {
namespace {

void prepare_process() {
    // Each thread would otherwise keep a heap of its own.
    ::mallopt(M_ARENA_MAX, 2);
    // A run holds three descriptors.
    rlimit files{};
    ::getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    ::setrlimit(RLIMIT_NOFILE, &files);
}

} // namespace

void run_node() {
    if (::geteuid() != 0) {
        throw Error("`burrod node` must run as root; `burroctl apply` starts it");
    }
    prepare_process();
    slurm::initialise();
    const Fd watch = claim_watch();
    Spool spool(paths::spool_dir());
    Sampler sampler(spool);
    slurm::Slurmctld slurmctld;
    Weights weights(slurmctld);
    const RequestHandler local = handler_for(local_service(sampler, spool));
    const Service remote = cluster_service(sampler, spool);

    PeriodicTasks tasks("burrod-node");
    tasks.add_service([&] { serve(paths::node_socket(), local); });
    tasks.add("sampling", {}, [&](const Cluster&) { sampler.wait_and_sample(); });
    tasks.add("spool", {}, [&](const Cluster&) { spool.wait_and_save(); });
    tasks.add("summaries", {}, SummaryUploader(spool));
    tasks.add("weights", std::chrono::milliseconds{500},
              [&](const Pool& pool) { weights.update(pool, sampler.job_cgroups()); });
    IdleGpus idle_gpus(slurmctld);
    tasks.add("idle GPUs", Seconds{5},
              [&](const Cluster& cluster) { idle_gpus.act(cluster, sampler.gpu_idle_times(), now()); });
    join_cluster(tasks, remote, sampler, spool);
    tasks.run();
}

} // namespace burro
