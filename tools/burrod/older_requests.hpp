#pragma once

#include "burro/ipc/service.hpp"
#include "burro/ipc/socket.hpp"

namespace burro {

/// Answers from the table. A job outlives an upgrade, so it also takes the two requests with which a slurmstepd of
/// release 0.1 gathers the report of a job on several nodes.
RequestHandler handler_for(Service service);

} // namespace burro
