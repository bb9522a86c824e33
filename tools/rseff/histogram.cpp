#include "histogram.hpp"

#include "burro/base/units.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace burro::rseff {
namespace {

constexpr std::size_t longest_bar = 40;
constexpr int time_bins = 6;

/// A bin runs from its edge up to the next; the last one takes all above.
template <typename Label>
std::string histogram(std::string_view title, std::span<const float> values, const std::vector<double>& edges,
                      Label label) {
    std::vector<std::size_t> counts(edges.size() - 1);
    for (const double value : values) {
        ++counts[static_cast<std::size_t>(std::upper_bound(edges.begin() + 1, edges.end() - 1, value) - edges.begin()) -
                 1];
    }
    const auto most = std::ranges::max(counts);
    const auto width = label(edges.back()).size();
    std::string text = fmt::format("\n{}\n", title);
    for (std::size_t bin = 0; bin < counts.size(); ++bin) {
        const std::string bar((counts[bin] * longest_bar + most - 1) / most, '#');
        text += fmt::format("  {:>{}} to {:>{}}  {:>{}}{}{}\n", label(edges[bin]), width, label(edges[bin + 1]), width,
                            counts[bin], std::to_string(most).size(), bar.empty() ? "" : " ", bar);
    }
    return text;
}

} // namespace

std::string fraction_histogram(std::string_view title, std::span<const float> fractions) {
    return fractions.empty() ? "" : histogram(title, fractions, {0, 0.2, 0.4, 0.6, 0.8, 1}, [](double edge) {
        return fmt::format("{:.0f}%", edge * 100);
    });
}

std::string time_histogram(std::string_view title, std::span<const float> seconds) {
    if (seconds.empty()) {
        return "";
    }
    const double shortest = std::ranges::min(seconds);
    const double longest = std::ranges::max(seconds);
    // Equal bins suit an array's tasks; over a wide range they would put nearly every job in the first.
    const double base = std::max(shortest, 1.0);
    const bool by_ratio = longest > 30 * base;
    std::vector<double> edges{shortest};
    for (int bin = 1; bin < time_bins; ++bin) {
        const double part = static_cast<double>(bin) / time_bins;
        const double edge =
            std::round(by_ratio ? base * std::pow(longest / base, part) : std::lerp(shortest, longest, part));
        if (edge > edges.back() && edge < longest) {
            edges.push_back(edge);
        }
    }
    edges.push_back(longest);
    return histogram(title, seconds, edges,
                     [](double edge) { return slurm_time(Seconds{static_cast<Seconds::rep>(edge)}); });
}

} // namespace burro::rseff
