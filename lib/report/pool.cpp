#include "burro/host/published.hpp"
#include "burro/report/report.hpp"

namespace burro {

std::optional<Pool> pool_for_reports() {
    try {
        return published_pool();
    } catch (const std::exception&) {
        return std::nullopt;
    }
}

} // namespace burro
