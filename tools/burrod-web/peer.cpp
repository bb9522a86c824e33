#include "peer.hpp"

#include <arpa/inet.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <array>
#include <cstring>

namespace burro::web {
namespace {

/// One end of a connection. An IPv4 address is given as such even on an IPv6 socket.
struct End {
    int family = AF_UNSPEC;
    std::array<std::uint32_t, 4> address{};
    std::uint16_t port = 0;

    End(int connection, int (*name)(int, sockaddr*, socklen_t*)) {
        sockaddr_in6 six{};
        socklen_t size = sizeof six;
        name(connection, reinterpret_cast<sockaddr*>(&six), &size);
        family = six.sin6_family;
        port = six.sin6_port;
        if (family == AF_INET) {
            sockaddr_in four{};
            std::memcpy(&four, &six, sizeof four);
            address[0] = four.sin_addr.s_addr;
            return;
        }
        std::memcpy(address.data(), &six.sin6_addr, sizeof address);
        if (IN6_IS_ADDR_V4MAPPED(&six.sin6_addr)) {
            family = AF_INET;
            address = {address[3]};
        }
    }

    [[nodiscard]] bool is_loopback() const {
        return family == AF_INET ? ntohl(address[0]) >> 24U == IN_LOOPBACKNET
                                 : std::memcmp(address.data(), &in6addr_loopback, sizeof address) == 0;
    }
};

std::optional<Uid> owner_of(const End& client, const End& server) {
    struct {
        nlmsghdr header;
        inet_diag_req_v2 wanted;
    } question{{.nlmsg_len = sizeof question, .nlmsg_type = SOCK_DIAG_BY_FAMILY, .nlmsg_flags = NLM_F_REQUEST},
               {.sdiag_family = static_cast<std::uint8_t>(client.family),
                .sdiag_protocol = IPPROTO_TCP,
                .id = {.idiag_sport = client.port,
                       .idiag_dport = server.port,
                       .idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}}}};
    std::memcpy(question.wanted.id.idiag_src, client.address.data(), sizeof client.address);
    std::memcpy(question.wanted.id.idiag_dst, server.address.data(), sizeof server.address);
    struct {
        nlmsghdr header;
        inet_diag_msg found;
    } answer{};
    const Fd kernel(::socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG));
    ::send(kernel.get(), &question, sizeof question, 0);
    ::recv(kernel.get(), &answer, sizeof answer, MSG_DONTWAIT);
    // A socket that has been closed reads as root's, and for want of a connection the kernel offers a listener.
    if (answer.header.nlmsg_type != SOCK_DIAG_BY_FAMILY || answer.found.idiag_inode == 0 ||
        answer.found.idiag_state == TCP_LISTEN) {
        return std::nullopt;
    }
    return Uid{answer.found.idiag_uid};
}

} // namespace

Peer peer_of(int connection) {
    const End client(connection, ::getpeername);
    std::array<char, INET6_ADDRSTRLEN> text{};
    ::inet_ntop(client.family, client.address.data(), text.data(), text.size());
    return {owner_of(client, End(connection, ::getsockname)), text.data(), ntohs(client.port)};
}

std::uint16_t local_port(int socket) {
    const End end(socket, ::getsockname);
    return end.family == AF_UNIX ? 0 : ntohs(end.port);
}

bool is_on_loopback(int listener) {
    return End(listener, ::getsockname).is_loopback();
}

} // namespace burro::web
