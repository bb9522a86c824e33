// `burrod web`: the page and /metrics, with no privilege.

#include "burro/base/error.hpp"
#include "burro/host/command.hpp"
#include "burro/host/process.hpp"
#include "burro/host/users.hpp"
#include "burro/ipc/periodic_tasks.hpp"
#include "burro/ipc/published.hpp"
#include "routes.hpp"
#include "server.hpp"

#include <malloc.h>

namespace {

using namespace burro;
using namespace std::chrono_literals;

auto settings_of(const Policy& policy) {
    return std::tuple(policy.web.enable, policy.web.listen, policy.metrics.enable, policy.metrics.listen);
}

/// With an address of their own, the metrics do not notice a crowd on the page.
void add_servers(PeriodicTasks& tasks, const Policy& policy, web::Monitor& monitor) {
    const bool together = policy.web.enable && policy.metrics.enable && policy.web.listen == policy.metrics.listen;
    if (policy.web.enable) {
        tasks.add_service(web::http_server(policy.web.listen, [&](bool is_on_loopback) {
            const auto page = web::page_routes(monitor, is_on_loopback);
            return together ? web::metrics_route(monitor, page) : page;
        }));
    }
    if (policy.metrics.enable && !together) {
        tasks.add_service(
            web::http_server(policy.metrics.listen, [&](bool) { return web::metrics_route(monitor, nullptr); }));
    }
}

[[noreturn]] void run(const std::string& program) {
    const Policy policy = applied_cluster().policy;
    if (!policy.web.enable && !policy.metrics.enable) {
        throw Error("the policy sets neither web.enable nor metrics.enable");
    }
    if (current_uid() == Uid::root) {
        throw Error("this server must not run as root; `burroctl apply` starts it");
    }
    ::mallopt(M_ARENA_MAX, 1);
    PeriodicTasks tasks("burrod-web");
    web::Monitor monitor(policy);
    add_servers(tasks, policy, monitor);
    tasks.add("readings", 500ms, [&](const Cluster&) { monitor.refresh_readings(); });
    tasks.add("queue", 1s, [&](const Cluster& cluster) { monitor.refresh_queue_view(cluster.node_count); });
    tasks.add("rights", 1s, [&](const Cluster& cluster) {
        if (settings_of(cluster.policy) != settings_of(policy)) {
            exec_process({program});
        }
        monitor.refresh_rights();
    });
    tasks.run();
}

} // namespace

int main(int /*argc*/, char** argv) {
    return guarded_main("burrod", [&]() -> int { run(argv[0]); });
}
