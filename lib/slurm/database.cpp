#include "burro/slurm/database.hpp"

#include "burro/slurm/session.hpp"
#include "internals/undeclared.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <slurm/slurm_errno.h>
#include <slurm/slurmdb.h>
#include <sys/socket.h>

#include <algorithm>
#include <condition_variable>
#include <filesystem>
#include <mutex>
#include <thread>

namespace burro::slurm {
namespace {

/// Slurm's slurmdbd plugin sets up shared state, without a lock, as a connection opens and closes.
std::mutex connecting;

/// libslurm does not tell which socket is a connection's, so these are all that lead to slurmdbd's port.
std::vector<int> database_sockets() {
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
    return sockets;
}

void turn_on(const std::vector<int>& sockets, int tcp_option) {
    const int on = 1;
    for (const int fd : sockets) {
        setsockopt(fd, IPPROTO_TCP, tcp_option, &on, sizeof on);
    }
}

/// Slurm's codes from here up are slurmdbd's answers; those below are the system's and the transport's.
bool is_refusal(int code) {
    return code >= ESLURM_INVALID_PARTITION_NAME &&
           (code < SLURM_PROTOCOL_SOCKET_IMPL_TIMEOUT || code >= ESLURM_DB_CONNECTION);
}

} // namespace

DatabaseRefusal::DatabaseRefusal(std::string_view what, int slurm_code)
    : Error("slurmdbd refused the request for {}: {}", what, slurm_strerror(slurm_code)), code(slurm_code) {}

Database::Database() {
    initialise();
    const std::scoped_lock lock(connecting);
    errno = 0;
    m_handle = slurmdb_connection_get(nullptr);
    const int code = errno;
    if (m_handle == nullptr) {
        throw DatabaseDown("this cluster has no accounting database (see AccountingStorageType in slurm.conf)");
    }
    if (code != 0) {
        slurmdb_connection_close(&m_handle);
        throw DatabaseDown("cannot reach slurmdbd, Slurm's accounting database: {}", slurm_strerror(code));
    }
    m_sockets = database_sockets();
    turn_on(m_sockets, TCP_NODELAY);
}

Database::~Database() {
    const std::scoped_lock lock(connecting);
    slurmdb_connection_close(&m_handle);
}

// Both ends write a message's length and its body apart, so the body waits for the length to be acknowledged.
// TCP_NODELAY cures our end. For slurmdbd's we must acknowledge at once, and the kernel forgets TCP_QUICKACK
// whenever we send, which happens inside libslurm: hence a thread that keeps setting it.
void Database::promptly(const std::function<void()>& calls) const {
    const std::jthread acknowledger([this](const std::stop_token& stop) {
        std::mutex mutex;
        std::condition_variable_any stopped;
        std::unique_lock lock(mutex);
        for (std::chrono::microseconds pause{200}; !stop.stop_requested(); pause += pause / 4) {
            stopped.wait_for(lock, stop, pause, [] { return false; });
            pause = std::min<std::chrono::microseconds>(pause, std::chrono::seconds{1});
            turn_on(m_sockets, TCP_QUICKACK);
        }
    });
    calls();
}

xlist* Database::fetch_list(std::string_view what, const std::function<xlist*(void*)>& call) const {
    xlist* list = nullptr;
    int code = 0;
    promptly([&] {
        errno = 0;
        list = call(m_handle);
        code = errno;
    });
    if (list != nullptr) {
        return list;
    }
    if (is_refusal(code)) {
        throw DatabaseRefusal(what, code);
    }
    throw DatabaseDropped("the connection to slurmdbd broke during the request for {}; try again", what);
}

void Database::store(std::string_view what, const std::function<int(void*)>& call) const {
    int code = SLURM_SUCCESS;
    promptly([&] { code = call(m_handle); });
    if (code != SLURM_SUCCESS) {
        throw DatabaseRefusal(what, code);
    }
}

void Database::commit() const {
    int code = SLURM_SUCCESS;
    promptly([&] { code = slurmdb_connection_commit(m_handle, true); });
    if (code != SLURM_SUCCESS) {
        throw Error("slurmdbd did not commit the change: {}", slurm_strerror(code));
    }
}

} // namespace burro::slurm
