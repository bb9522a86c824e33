#pragma once

#include "burro/host/systemd.hpp"

#include <functional>

// Waiting for daemons, in a way that a signal can cut short.
namespace burro {

bool succeeds(const Strings& command);

/// From now on, signals that would end the process only make stop_if_interrupted throw.
void defer_signals();
void stop_if_interrupted();
/// From now on they do nothing, here and in child processes.
void ignore_signals();

/// Throws Error, with the daemon's own fatal line, if it cannot be started.
void restart(const std::string& service);

/// Waits for `is_ready`. Throws Error, with that line too, if the service that it waits for stops, or takes too long.
void await(const std::string& service, const std::function<bool()>& is_ready);

} // namespace burro
