// cpp-httplib speaks the protocol, in memory. Its own sockets would let a few slow clients take all of its threads.

#include "http.hpp"

#include <httplib.h>

namespace burro::web {
namespace {

const httplib::Headers every_reply{{"Cache-Control", "no-store"},
                                   {"Content-Security-Policy",
                                    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
                                    "img-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
                                   {"Cross-Origin-Resource-Policy", "same-origin"},
                                   {"X-Content-Type-Options", "nosniff"}};

class Protocol : public httplib::Server {
public:
    /// Its arguments differ between releases.
    template <typename Self = Protocol>
    void process(httplib::Stream& stream) {
        Self& self = *this;
        bool closed = false;
        const auto ignore_ranges = [](httplib::Request& request) { request.ranges.clear(); };
        if constexpr (requires { self.process_request(stream, true, closed, ignore_ranges); }) {
            self.process_request(stream, true, closed, ignore_ranges);
        } else {
            self.process_request(stream, "", 0, "", 0, true, closed, ignore_ranges);
        }
    }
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

} // namespace

Transmission answer(std::string_view head, const Peer& peer, const Handler& handler) {
    Body body;
    Protocol protocol;
    protocol.set_default_headers(every_reply);
    protocol.set_pre_routing_handler([&](const httplib::Request& request, httplib::Response& response) {
        const Reply reply = reply_to(request, peer, handler);
        response.status = reply.status;
        response.headers.insert(reply.headers.begin(), reply.headers.end());
        // The library writes the head alone, and the body goes out uncopied.
        response.set_content_provider(reply.body->size(), reply.type,
                                      [](std::size_t, std::size_t, httplib::DataSink&) { return false; });
        body = request.method == "HEAD" ? nullptr : reply.body;
        return httplib::Server::HandlerResponse::Handled;
    });
    httplib::detail::BufferStream stream;
    stream.write(head.data(), head.size());
    protocol.process(stream);
    return {stream.get_buffer().substr(head.size()), body};
}

} // namespace burro::web
