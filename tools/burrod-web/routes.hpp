#pragma once

#include "monitor.hpp"

namespace burro::web {

Handler page_routes(Monitor& monitor, bool is_on_loopback);

/// Answers /metrics, and leaves the rest to `others` if there are any.
Handler metrics_route(Monitor& monitor, Handler others);

} // namespace burro::web
