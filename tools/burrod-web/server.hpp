#pragma once

#include "http.hpp"

namespace burro::web {

/// Takes "HOST:PORT" or "[IPV6]:PORT", and throws Error if it cannot listen there. `handler_for` is told whether that
/// is a loopback address. Returns a function that serves for ever. Only GET and HEAD reach the handler, on many threads
/// at once.
std::function<void()> http_server(const std::string& address, const std::function<Handler(bool)>& handler_for);

} // namespace burro::web
