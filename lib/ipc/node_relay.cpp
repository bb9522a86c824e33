#include "burro/ipc/node_relay.hpp"

#include "burro/ipc/control_client.hpp"

namespace burro {
namespace relay {

std::string pack_texts(const Strings& texts) {
    std::string packed;
    for (const auto& text : texts) {
        packed += fmt::format("{}:{}", text.size(), text);
    }
    return packed;
}

Strings unpack_texts(std::string_view packed) {
    Strings texts;
    while (!packed.empty()) {
        const auto colon = packed.find(':');
        const auto size = parse_number<std::size_t>(packed.substr(0, colon));
        if (colon == std::string_view::npos || !size || *size >= packed.size() - colon) {
            throw Error("the list of texts is damaged");
        }
        texts.emplace_back(packed.substr(colon + 1, *size));
        packed.remove_prefix(colon + 1 + *size);
    }
    return texts;
}

Strings flattened(const NodeTexts& texts) {
    Strings list;
    for (const auto& [node, text] : texts) {
        list.insert(list.end(), {node, text});
    }
    return list;
}

NodeTexts paired(const Strings& texts) {
    NodeTexts pairs;
    for (std::size_t i = 1; i < texts.size(); i += 2) {
        pairs[texts[i - 1]] = texts[i];
    }
    return pairs;
}

Strings call(std::string_view verb, const Strings& texts, std::chrono::seconds holding) {
    return unpack_texts(control::ask_primary(fmt::format("{}\n{}", verb, pack_texts(texts)), holding + node_patience));
}

} // namespace relay

NodeTexts ask_nodes(const NodeTexts& requests) {
    return relay::paired(relay::call(relay::forward, relay::flattened(requests)));
}

} // namespace burro
