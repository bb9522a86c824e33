#include "burro/ipc/published.hpp"

#include "burro/base/error.hpp"
#include "burro/host/file.hpp"
#include "burro/ipc/paths.hpp"
#include "burro/policy/snapshot.hpp"

namespace burro {
namespace {

template <typename Value>
std::optional<Value> read_snapshot(const Path& path, Value (*decode)(std::string_view)) {
    const auto text = read_file(path);
    try {
        return text ? std::optional(decode(*text)) : std::nullopt;
    } catch (const std::exception& error) {
        throw Error("{} is damaged, and `burroctl apply` writes it again: {}", path.string(), error.what());
    }
}

} // namespace

std::optional<Cluster> published_cluster() {
    return read_snapshot(paths::cluster_snapshot(), decode_cluster);
}

std::optional<Rosters> published_rosters() {
    return read_snapshot(paths::roster_snapshot(), decode_rosters);
}

std::optional<Pool> published_pool() {
    const auto cluster = published_cluster();
    const Pool* pool = cluster ? cluster->pool_on(cluster->here.node) : nullptr;
    return pool == nullptr ? std::nullopt : std::optional(*pool);
}

Roster roster_of(const Pool& pool) {
    return published_rosters().value_or(Rosters{})[pool.policy.pool];
}

Pool applied_pool() {
    return applied_cluster().rules_of_this_host();
}

Cluster applied_cluster() {
    auto cluster = published_cluster();
    if (!cluster) {
        throw Error("no policy has been applied on this machine; its admin must run `burroctl apply`");
    }
    return std::move(*cluster);
}

} // namespace burro
