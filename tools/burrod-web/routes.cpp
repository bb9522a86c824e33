#include "routes.hpp"

#include "burro/base/error.hpp"
#include "burro/build_info.hpp"

#include <arpa/inet.h>

namespace burro::web {
namespace {

Reply refusal(int status, const std::string& text) {
    return {.status = status, .body = body_of(text + '\n')};
}

Reply file_reply(const char* name, const char* type) {
    const Path path = Path(build_info::data_dir) / "page" / name;
    auto content = read_file(path);
    if (!content) {
        throw Error("{} is missing", path.string());
    }
    return {.body = body_of(std::move(*content)), .type = type};
}

/// Any other name may be a foreign site's, which has pointed it at this host to read the page through a browser here.
bool is_plain_host(const std::string& header) {
    const std::string name = lower(header.substr(0, header.find(':')));
    in_addr address{};
    return name.empty() || name == "localhost" || name.starts_with('[') ||
           ::inet_pton(AF_INET, name.c_str(), &address) == 1;
}

Reply state_for(Monitor& monitor, const HttpRequest& request) {
    const auto viewer = request.is_forwarded || !is_plain_host(request.host) ? std::nullopt : request.peer.uid;
    Body body = monitor.page_for(viewer);
    if (!body) {
        return refusal(503, "Slurm has not answered yet.");
    }
    return {.body = std::move(body),
            .type = "application/json",
            .headers = {{"Burro-Viewer", viewer ? std::to_string(raw(*viewer)) : "none"},
                        {"Burro-Time", std::to_string(now().time_since_epoch().count())}}};
}

} // namespace

Handler page_routes(Monitor& monitor, bool is_on_loopback) {
    const std::map<std::string, Reply> files{{"/", file_reply("index.html", "text/html; charset=utf-8")},
                                             {"/page.css", file_reply("page.css", "text/css; charset=utf-8")},
                                             {"/page.js", file_reply("page.js", "text/javascript; charset=utf-8")},
                                             {"/plot.js", file_reply("plot.js", "text/javascript; charset=utf-8")},
                                             {"/patch.js", file_reply("patch.js", "text/javascript; charset=utf-8")},
                                             {"/icon.svg", file_reply("icon.svg", "image/svg+xml")}};
    return [&monitor, files, is_on_loopback](const HttpRequest& request) {
        if (is_on_loopback && !is_plain_host(request.host)) {
            return refusal(403, "This page is for this host alone. Ask for it as localhost.");
        }
        if (request.path == "/state.json") {
            return state_for(monitor, request);
        }
        const auto file = files.find(request.path);
        return file == files.end() ? refusal(404, "There is no such page.") : file->second;
    };
}

Handler metrics_route(Monitor& monitor, Handler others) {
    return [&monitor, others = std::move(others)](const HttpRequest& request) -> Reply {
        if (request.path != "/metrics") {
            return others ? others(request) : refusal(404, "Only /metrics is here.");
        }
        constexpr std::string_view scheme = "bearer ";
        const std::string_view given = request.authorization;
        const bool is_bearer = equals_ignoring_case(given.substr(0, scheme.size()), scheme);
        try {
            if (Body body = monitor.metrics_for(is_bearer ? trim(given.substr(scheme.size())) : "")) {
                return {.body = std::move(body), .type = "text/plain; version=0.0.4; charset=utf-8"};
            }
        } catch (const Error& error) {
            return refusal(503, error.what());
        }
        Reply reply = refusal(401, "Send the token of metrics.token_file as \"Authorization: Bearer TOKEN\".");
        reply.headers["WWW-Authenticate"] = "Bearer";
        return reply;
    };
}

} // namespace burro::web
