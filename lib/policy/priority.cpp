#include "burro/policy/priority.hpp"

#include <algorithm>
#include <array>

namespace burro {
namespace {

/// The site factors where the site's weights are small.
constexpr std::array<std::uint32_t, 9> usual_values{100'000,       1'000'000,     10'000'000,
                                                    100'000'000,   200'000'000,   1'000'000'000,
                                                    1'090'000'000, 1'500'000'000, 2'000'000'000};

constexpr std::uint32_t lowest_fixed = 3'000'000'000;
constexpr std::uint32_t fixed_step = 10'000'000;
/// priority/basic counts down from here, so only an admin gives more.
constexpr std::uint32_t slurms_highest = 0xffff0000;
constexpr std::uint32_t least_automatic = 2'000'000'000;

} // namespace

std::uint32_t PriorityScale::value_of(Rank rank) const {
    const auto place = static_cast<std::uint32_t>(rank);
    if (is_fixed) {
        return lowest_fixed + place * fixed_step;
    }
    std::uint32_t value = usual_values.front();
    for (std::uint32_t i = 1; i <= place; ++i) {
        const auto each = static_cast<Rank>(i);
        // Within a class, --nice may take a GPU job below a CPU job.
        const std::uint32_t step = each == Rank::interactive_gpu                       ? 90'000'000
                                   : each == Rank::low_gpu || each == Rank::normal_gpu ? spread
                                                                                       : spread + largest_nice;
        value = std::max(usual_values.at(i), value + step + 1);
    }
    return value;
}

std::optional<Rank> PriorityScale::rank_of(const JobPriority& job) const {
    for (std::size_t i = 0; i < usual_values.size(); ++i) {
        const auto rank = static_cast<Rank>(i);
        const std::int64_t value = value_of(rank);
        if (is_fixed ? job.total <= value && job.total >= value - largest_nice : job.site_factor == value) {
            return rank;
        }
    }
    return std::nullopt;
}

std::int64_t PriorityScale::total_at(Rank rank, const JobPriority& job) const {
    const std::int64_t wanted = value_of(rank);
    if (!is_fixed) {
        return wanted + job.total - job.site_factor;
    }
    if (const auto present = rank_of(job)) {
        return wanted + job.total - value_of(*present);
    }
    const bool is_automatic =
        job.nice == nice_of_released || (job.total >= least_automatic && job.total <= slurms_highest);
    return is_automatic ? wanted : job.total;
}

} // namespace burro
