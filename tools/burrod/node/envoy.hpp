#pragma once

#include "burro/link/socket.hpp"
#include "sampler.hpp"

namespace burro {

/// On a node of a cluster, lets `handler` answer other hosts' questions, and keeps `burrod control` informed of runs on
/// several nodes. Returns at once; its arguments must outlive the process's threads.
void join_cluster(const RequestHandler& handler, Sampler& sampler, Spool& spool);

} // namespace burro
