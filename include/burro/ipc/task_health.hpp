#pragma once

#include "burro/base/units.hpp"

#include <optional>
#include <string>
#include <vector>

// How each daemon's periodic tasks are doing, for `burroctl check` and /metrics. It names no job or user.
namespace burro {

struct TaskHealth {
    std::string daemon; ///< Its unit's name.
    std::string task;
    std::optional<Timestamp> last_success;
    Timestamp due; ///< The next success should come before this.
};

void publish_task_health(const std::string& daemon, const std::vector<TaskHealth>& tasks);
void withdraw_task_health(const std::string& daemon);

/// Of this host's daemons, but for those that have been stopped.
std::vector<TaskHealth> published_task_health();

} // namespace burro
