#pragma once

#include "burro/ipc/periodic_tasks.hpp"
#include "burro/ipc/service.hpp"
#include "sampler.hpp"

namespace burro {

/// On a node of a cluster, lets `service` answer other hosts' questions, and keeps `burrod control` informed of runs on
/// several nodes.
void join_cluster(PeriodicTasks& tasks, const Service& service, Sampler& sampler, Spool& spool);

} // namespace burro
