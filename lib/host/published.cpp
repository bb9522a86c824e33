#include "burro/host/published.hpp"

#include "burro/base/error.hpp"
#include "burro/host/file.hpp"
#include "burro/host/paths.hpp"
#include "burro/policy/snapshot.hpp"

namespace burro {
namespace {

template <typename Value>
std::optional<Value> read_snapshot(const char* path, Value (*decode)(std::string_view)) {
    const auto text = read_file(path);
    try {
        return text ? std::optional(decode(*text)) : std::nullopt;
    } catch (const std::exception& error) {
        throw Error("{} is damaged, and `burroctl apply` writes it again: {}", path, error.what());
    }
}

} // namespace

std::optional<Pool> published_pool() {
    return read_snapshot(paths::pool_snapshot, decode_pool);
}

std::optional<Roster> published_roster() {
    return read_snapshot(paths::roster_snapshot, decode_roster);
}

Pool applied_pool() {
    auto pool = published_pool();
    if (!pool) {
        throw Error("no policy has been applied on this machine; its admin must run `burroctl apply`");
    }
    return std::move(*pool);
}

} // namespace burro
