#include "burro/ipc/published.hpp"
#include "burro/report/report.hpp"

namespace burro {

std::optional<Cluster> cluster_for_reports() {
    try {
        return applied_cluster();
    } catch (const std::exception&) {
        return std::nullopt;
    }
}

std::optional<Pool> pool_for_reports(std::string_view partition) {
    const auto cluster = cluster_for_reports();
    const auto* pool = cluster ? cluster->pool_of_partition(partition) : nullptr;
    return pool != nullptr ? *pool : cluster ? std::optional(cluster->rules_of_this_host()) : std::nullopt;
}

} // namespace burro
