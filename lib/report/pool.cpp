#include "burro/link/published.hpp"
#include "burro/report/report.hpp"

namespace burro {

std::optional<Pool> pool_for_reports(std::string_view partition) {
    try {
        const auto cluster = applied_cluster();
        const auto* pool = cluster.pool_of_partition(partition);
        return pool != nullptr ? *pool : cluster.rules_of_this_host();
    } catch (const std::exception&) {
        return std::nullopt;
    }
}

} // namespace burro
