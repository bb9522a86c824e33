#pragma once

#include "burro/base/error.hpp"
#include "burro/base/ids.hpp"
#include "burro/host/file.hpp"

#include <chrono>
#include <functional>
#include <string>

// One request and one reply a connection, over a Unix socket that every local user may open.
namespace burro {

/// Nobody listens on the socket, or no reply came in time.
class Unreachable : public Error {
public:
    using Error::Error;
};

/// Returns the reply. Throws Unreachable.
std::string exchange(const Path& socket, std::string_view request, std::chrono::milliseconds timeout);

/// Gets the caller's uid from the kernel. It is called on many threads at once.
using RequestHandler = std::function<std::string(Uid caller, const std::string& request)>;

inline constexpr std::size_t request_limit = std::size_t{1} << 20U;

/// Serves for ever. A request has 2 s to arrive, and one user at most 128 connections,
/// so a silent or greedy client holds up nobody else.
[[noreturn]] void serve(const Path& socket, const RequestHandler& handler);

} // namespace burro
