#include "server.hpp"

#include "burro/base/error.hpp"
#include "burro/base/text.hpp"
#include "clients.hpp"

#include <httplib.h>

#include <thread>

namespace burro::web {
namespace {

const httplib::Headers every_reply{{"Cache-Control", "no-store"},
                                   {"Content-Security-Policy",
                                    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
                                    "img-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
                                   {"Cross-Origin-Resource-Policy", "same-origin"},
                                   {"X-Content-Type-Options", "nosniff"}};

/// A few slow clients could take all of a pool's threads, so each has its own, for as long as Clients lets it.
class ThreadPerClient : public httplib::TaskQueue {
public:
    explicit ThreadPerClient(Clients& clients) : m_clients(clients) {}

    /// void before cpp-httplib 0.15, and then bool.
    using Result = decltype(std::declval<TaskQueue>().enqueue({}));
    Result enqueue(std::function<void()> serve) override {
        m_clients.admit_new();
        std::thread(std::move(serve)).detach();
        return static_cast<Result>(true);
    }
    void on_idle() override { m_clients.drop_abusers(); }
    void shutdown() override {}

private:
    Clients& m_clients;
};

Reply reply_to(const httplib::Request& request, const Peer& peer, const Handler& handler) {
    if (request.method != "GET" && request.method != "HEAD") {
        return {
            .status = 405, .body = body_of("This server only shows things.\n"), .headers = {{"Allow", "GET, HEAD"}}};
    }
    return handler({.peer = peer,
                    .path = request.path,
                    .host = request.get_header_value("Host"),
                    .authorization = request.get_header_value("Authorization"),
                    .is_forwarded = request.has_header("Forwarded") || request.has_header("X-Forwarded-For") ||
                                    request.has_header("X-Real-IP") || request.has_header("Via")});
}

void send(const Reply& reply, httplib::Response& response) {
    response.status = reply.status;
    response.headers.insert(reply.headers.begin(), reply.headers.end());
    // From a provider, the body is neither copied nor compressed.
    // NOLINTNEXTLINE(readability-redundant-string-cstr): cpp-httplib 0.10 takes no std::string.
    response.set_content_provider(reply.body->size(), reply.type.c_str(),
                                  [body = reply.body](std::size_t offset, std::size_t length, httplib::DataSink& sink) {
                                      return sink.write(body->data() + offset, length);
                                  });
}

} // namespace

std::function<void()> http_server(const std::string& address, const std::function<Handler(bool)>& handler_for) {
    const auto colon = address.rfind(':');
    std::string host = address.substr(0, colon);
    std::erase_if(host, [](char each) { return each == '[' || each == ']'; });
    const auto port = parse_number<std::uint16_t>(address.substr(colon + 1)).value();

    const auto server = std::make_shared<httplib::Server>();
    const auto listener = std::make_shared<int>(-1);
    // The library's own choice, SO_REUSEPORT, would hide that the port is taken.
    server->set_socket_options([listener](int socket) {
        const int yes = 1;
        ::setsockopt(*listener = socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    });
    server->set_tcp_nodelay(true);
    // Its backlog is 5.
    // NOLINTNEXTLINE(readability-redundant-string-cstr): cpp-httplib 0.10 takes no std::string.
    if (!server->bind_to_port(host.c_str(), port) || ::listen(*listener, SOMAXCONN) != 0) {
        throw_errno("cannot listen on {}", address);
    }
    const auto clients = std::make_shared<Clients>(*listener);
    server->new_task_queue = [clients] { return new ThreadPerClient(*clients); };
    server->set_idle_interval(0, 200'000).set_keep_alive_max_count(1).set_default_headers(every_reply);
    server->set_pre_routing_handler([clients, handler = handler_for(is_on_loopback(*listener))](
                                        const httplib::Request& request, httplib::Response& response) {
        const_cast<httplib::Request&>(request).ranges.clear();
        send(reply_to(request, clients->peer_at(request.remote_addr, request.remote_port), handler), response);
        return httplib::Server::HandlerResponse::Handled;
    });
    return [server] { server->listen_after_bind(); };
}

} // namespace burro::web
