#include "node.hpp"

#include "burro/host/command.hpp"
#include "burro/link/duty.hpp"
#include "burro/link/socket.hpp"
#include "burro/measure/node_client.hpp"
#include "burro/slurm/session.hpp"
#include "depositor.hpp"
#include "envoy.hpp"
#include "requests.hpp"
#include "view_requests.hpp"
#include "weights.hpp"

#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <thread>

namespace burro {
namespace {

/// Should one part fail, the whole daemon ends, and systemd starts it again.
void start_part(std::function<void()> part) {
    std::thread([part = std::move(part)] {
        ::_exit(guarded_main("burrod", [&] {
            part();
            return 1;
        }));
    }).detach();
}

void prepare_process() {
    std::signal(SIGPIPE, SIG_IGN);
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
    start_part([&] { spool.save_for_ever(); });
    start_part([&] { deposit_for_ever(spool); });
    start_part([&] { sampler.sample_for_ever(); });
    Weights weights([&] { return sampler.job_cgroups(); });
    repeat("weights", std::chrono::milliseconds{500}, [&](const Pool& pool) { weights.tend(pool); });
    const RequestHandler handler = [&](Uid caller, const std::string& request) {
        auto readings = answer_readings(sampler, caller, request);
        return readings ? std::move(*readings) : answer_request(sampler, spool, caller, request);
    };
    join_cluster(handler, sampler, spool);
    start_part([&] {
        serve(node_socket, [&](Uid caller, const std::string& request) {
            auto reply = answer_web(sampler, spool, caller, request);
            return reply ? std::move(*reply) : handler(caller, request);
        });
    });
    for (;;) {
        ::pause();
    }
}

} // namespace burro
