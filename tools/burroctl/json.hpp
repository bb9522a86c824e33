#pragma once

#include "burro/policy/headroom.hpp"

#include <nlohmann/json.hpp>

// What the subcommands' JSON has in common.
namespace burro {

using Document = nlohmann::ordered_json;

inline Document document_of(const Resources& resources) {
    return {{"cpus", resources.cpus}, {"memory_bytes", resources.memory.count}, {"gpus", resources.gpus}};
}

inline std::string printed(const Document& document) {
    return document.dump(2, ' ', false, Document::error_handler_t::replace) + '\n';
}

} // namespace burro
