#pragma once

#include "peer.hpp"

#include <functional>
#include <map>
#include <memory>

namespace burro::web {

/// Many replies share one.
using Body = std::shared_ptr<const std::string>;

inline Body body_of(std::string text) {
    return std::make_shared<const std::string>(std::move(text));
}

struct HttpRequest {
    const Peer& peer;
    std::string path;
    std::string host;
    std::string authorization;
    bool is_forwarded = false; ///< A proxy says that it asks for somebody else.
};

struct Reply {
    int status = 200;
    Body body;
    std::string type = "text/plain; charset=utf-8";
    std::map<std::string, std::string> headers;
};

using Handler = std::function<Reply(const HttpRequest&)>;

} // namespace burro::web
