// Usage: burro-prometheus URL TOKEN_FILE REQUEST...   Prints each answer, and a zero byte after it.
// TOKEN_FILE may be "". A request is "PATH?NAME=VALUE&...", with nothing escaped.

#include "burro/base/error.hpp"
#include "burro/base/text.hpp"
#include "burro/host/command.hpp"
#include "burro/monitoring/secret.hpp"

#include <httplib.h>

#include <span>

namespace {

using namespace burro;

/// Prometheus itself takes USER:PASSWORD, and a proxy in front of it may take a bearer token.
void authorise(httplib::Client& client, const std::string& token) {
    if (const auto colon = token.find(':'); colon != std::string::npos) {
        client.set_basic_auth(token.substr(0, colon), token.substr(colon + 1));
    } else {
        client.set_bearer_token_auth(token);
    }
}

httplib::Params parameters_of(std::string_view query) {
    httplib::Params parameters;
    for (const auto each : split(query, '&')) {
        parameters.emplace(each.substr(0, each.find('=')), each.substr(each.find('=') + 1));
    }
    return parameters;
}

int run(const Strings& words) {
    if (words.size() < 3) {
        throw UsageError("this is a part of promseff");
    }
    const std::string& url = words[0];
    const auto host_end = std::min(url.find('/', url.find("//") + 2), url.size());
    const std::string prefix = url.substr(host_end, url.find_last_not_of('/') + 1 - host_end);
    httplib::Client client(url.substr(0, host_end));
    client.set_connection_timeout(3);
    client.set_read_timeout(10);
    client.set_keep_alive(true);
    client.set_tcp_nodelay(true);
    if (!words[1].empty()) {
        authorise(client, read_secret(words[1]));
    }
    for (const auto& request : std::span(words).subspan(2)) {
        const auto mark = request.find('?');
        const auto reply = client.Post(prefix + request.substr(0, mark), parameters_of(request.substr(mark + 1)));
        if (!reply) {
            throw Error("{} does not answer: {}", url, httplib::to_string(reply.error()));
        }
        if (reply->status != 200) {
            throw Error("{} answers {}: {}", url, reply->status, printable(trim(reply->body.substr(0, 200))));
        }
        fmt::print("{}{}", reply->body, '\0');
    }
    return 0;
}

} // namespace

int main(int argc, char** argv) {
    return guarded_main("Prometheus", [&] { return run({argv + 1, argv + argc}); });
}
