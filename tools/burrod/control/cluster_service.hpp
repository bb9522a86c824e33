#pragma once

#include "burro/link/socket.hpp"

namespace burro {

/// Serves `handler`, and the requests that concern the nodes, on the local socket and on the cluster's port.
[[noreturn]] void serve_cluster(const RequestHandler& handler);

} // namespace burro
