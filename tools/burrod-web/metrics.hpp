#pragma once

#include "burro/view/board.hpp"
#include "burro/view/readings.hpp"

namespace burro::web {

/// In Prometheus's text format. Each argument is null while it is unknown.
std::string metrics_text(const Readings* readings, const Board* board);

} // namespace burro::web
