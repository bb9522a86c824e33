#pragma once

#include "burro/ipc/periodic_tasks.hpp"
#include "burro/ipc/socket.hpp"

namespace burro {

/// Adds the tasks that serve `handler`, and the requests that concern the nodes, on the local socket and on the
/// cluster's port.
void serve_cluster(PeriodicTasks& tasks, const RequestHandler& handler);

} // namespace burro
