#pragma once

#include "http.hpp"

namespace burro::web {

/// Takes "HOST:PORT" or "[IPV6]:PORT". Throws if it cannot.
Fd listen_on(const std::string& address);

/// Serves one request a connection, for ever, on this thread alone. A client has 10 s in all and 16 KiB for its
/// request. Past 32 connections, a user or host loses the oldest, so nobody can crowd the others out.
[[noreturn]] void serve_http(const Fd& listener, const Handler& handler);

} // namespace burro::web
