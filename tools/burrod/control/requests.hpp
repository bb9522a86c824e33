#pragma once

#include "burro/ipc/service.hpp"
#include "membership.hpp"
#include "multi_node_summaries.hpp"
#include "pool_queues.hpp"
#include "queue_views.hpp"
#include "summary_store.hpp"

namespace burro {

/// What `burrod control`'s tasks and requests share.
struct ControlState {
    Membership membership;
    PoolQueues queues;
    QueueViews queue_views;
    SummaryStore private_summaries;
    NodeRequestBroker broker;
    MultiNodeSummaries summaries{broker};
};

/// For the local socket and for the cluster's port.
Service control_service(ControlState& state);

} // namespace burro
