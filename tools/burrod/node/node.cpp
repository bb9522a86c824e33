#include "node.hpp"

#include "burro/base/error.hpp"
#include "burro/ipc/periodic_tasks.hpp"
#include "burro/ipc/socket.hpp"
#include "burro/measure/node_client.hpp"
#include "burro/slurm/session.hpp"
#include "controller_link.hpp"
#include "requests.hpp"
#include "summary_uploader.hpp"
#include "view_requests.hpp"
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
    Spool spool("/var/lib/burro/node");
    Sampler sampler(spool);
    PeriodicTasks tasks("burrod-node");
    tasks.add_service([&] { spool.save_for_ever(); });
    tasks.add_service([&] { upload_for_ever(spool); });
    tasks.add("sampling", {}, [&](const Cluster& /*cluster*/) { sampler.wait_and_sample(); });
    Weights weights([&] { return sampler.job_cgroups(); });
    tasks.add("weights", std::chrono::milliseconds{500}, [&](const Pool& pool) { weights.tend(pool); });
    const RequestHandler handler = [&](Uid caller, const std::string& request) {
        auto readings = answer_readings(sampler, caller, request);
        return readings ? std::move(*readings) : answer_request(sampler, spool, caller, request);
    };
    join_cluster(tasks, handler, sampler, spool);
    tasks.add_service([&] {
        serve(node_socket, [&](Uid caller, const std::string& request) {
            auto reply = answer_web(sampler, spool, caller, request);
            return reply ? std::move(*reply) : handler(caller, request);
        });
    });
    tasks.run();
}

} // namespace burro
