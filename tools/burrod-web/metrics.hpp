#pragma once

#include "burro/monitoring/queue_view.hpp"
#include "burro/monitoring/readings.hpp"

namespace burro::web {

/// In Prometheus's text format. Each argument is null while it is unknown.
std::string metrics_text(const Readings* readings, const QueueView* queue_view);

} // namespace burro::web
