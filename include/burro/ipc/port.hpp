#pragma once

#include "burro/ipc/signer.hpp"
#include "burro/ipc/socket.hpp"

// What socket.hpp does, between hosts. A Signer tells each end who the other is.
// Each end adds a random number of its own to what is signed, so a recorded message is good for nothing.
namespace burro {

struct RemoteServer {
    std::string host;
    std::uint16_t port = 0;
    Uid user{}; ///< Any user can listen on a free port, so only this one may read a request and answer it.
    SharedSigner signer;
};

/// Returns the reply. Throws Unreachable.
std::string exchange(const RemoteServer& server, std::string_view request, std::chrono::milliseconds timeout);

/// Serves on all addresses while `wanted`, which it asks every second. `handler` must outlive the process's threads.
/// The limits are those of a Unix socket, but root may have any number of connections, and a host 256 that have yet
/// to show a credential.
void serve(std::uint16_t port, const SharedSigner& signer, const RequestHandler& handler,
           const std::function<bool()>& wanted);

} // namespace burro
