#pragma once

#include "burro/ipc/service.hpp"
#include "membership.hpp"
#include "multi_node_summaries.hpp"
#include "pool_queues.hpp"
#include "queue_views.hpp"

namespace burro {

/// What `burrod control`'s tasks and requests share.
struct ControlState {
    Membership membership;
    PoolQueues queues;
    QueueViews queue_views;
    NodeRequestBroker broker;
    MultiNodeSummaries summaries{broker};
};

/// For the local socket and for the cluster's port.
Service control_service(ControlState& state);

} // namespace burro
