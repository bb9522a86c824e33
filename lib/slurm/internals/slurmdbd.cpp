#include "slurmdbd.hpp"

#include "burro/base/text.hpp"
#include "undeclared.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <condition_variable>
#include <filesystem>
#include <thread>

// Slurm's slurmdbd plugin calls this when a connection drops, but libslurm does not export it. Without
// this definition the dynamic linker would end the process there.
extern "C" const char* slurmdbd_msg_type_2_str(int /*type*/, int /*as_enum*/) {
    return "request";
}

namespace burro::slurm {
namespace {

void turn_on(const std::vector<int>& sockets, int tcp_option) {
    const int on = 1;
    for (const int fd : sockets) {
        setsockopt(fd, IPPROTO_TCP, tcp_option, &on, sizeof on);
    }
}

} // namespace

std::vector<int> prepare_database_sockets() {
    std::vector<int> sockets;
    std::error_code without_proc;
    for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", without_proc)) {
        const int fd = parse_number<int>(entry.path().filename().native()).value_or(-1);
        sockaddr_in6 peer{}; // IPv4 has its port in the same place.
        socklen_t size = sizeof peer;
        if (getpeername(fd, reinterpret_cast<sockaddr*>(&peer), &size) == 0 && peer.sin6_family != AF_UNIX &&
            ntohs(peer.sin6_port) == slurm_conf.accounting_storage_port) {
            sockets.push_back(fd);
        }
    }
    turn_on(sockets, TCP_NODELAY);
    return sockets;
}

// Both ends write a message's length and its body apart, so the body waits for the length to be acknowledged.
// TCP_NODELAY cures our end. For slurmdbd's we must acknowledge at once, and the kernel forgets TCP_QUICKACK
// whenever we send, which happens inside libslurm: hence a thread that keeps setting it.
void with_prompt_acknowledgements(const std::vector<int>& sockets, const std::function<void()>& calls) {
    const std::jthread acknowledger([&](const std::stop_token& stop) {
        std::mutex mutex;
        std::condition_variable_any stopped;
        std::unique_lock lock(mutex);
        for (std::chrono::microseconds pause{200}; !stop.stop_requested(); pause += pause / 4) {
            stopped.wait_for(lock, stop, pause, [] { return false; });
            pause = std::min<std::chrono::microseconds>(pause, std::chrono::seconds{1});
            turn_on(sockets, TCP_QUICKACK);
        }
    });
    calls();
}

} // namespace burro::slurm
