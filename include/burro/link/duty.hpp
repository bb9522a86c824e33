#pragma once

#include "burro/policy/cluster.hpp"

#include <functional>

namespace burro {

/// Repeats a daemon's duty for ever on a thread of its own, so that one that hangs holds up no other.
/// A slow round is followed by a longer pause, to spare the daemons that it asks. A failure is logged once.
void repeat(std::string name, std::chrono::steady_clock::duration pause, std::function<void(const Cluster&)> duty);

/// The same for a duty that goes by Cluster::rules_of_this_host().
void repeat(std::string name, std::chrono::steady_clock::duration pause, std::function<void(const Pool&)> duty);

} // namespace burro
