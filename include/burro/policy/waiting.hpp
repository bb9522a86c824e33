#pragma once

#include "burro/policy/queue.hpp"

namespace burro {

/// Why a pending job waits, in plain words that follow "job N": "is waiting for ...".
std::string explain_wait(const QueuedJob& job);

} // namespace burro
