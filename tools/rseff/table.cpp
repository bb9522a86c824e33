#include "table.hpp"

#include "burro/base/text.hpp"
#include "burro/base/units.hpp"

#include <fmt/core.h>

#include <cstring>
#include <tuple>

namespace burro::rseff {
namespace {

/// The number is the one that the text shows, so colours and JSON agree with the table.
Cell with_one_decimal(Cell::Kind kind, double value) {
    auto text = fmt::format("{:.1f}", value);
    const double shown = parse_number<double>(text).value_or(value);
    return {kind, std::move(text), shown};
}

} // namespace

Cell Cell::of_count(std::size_t count) {
    return {Kind::number, std::to_string(count), static_cast<double>(count)};
}

Cell Cell::of_percent(std::optional<double> fraction) {
    return fraction && std::isfinite(*fraction) ? with_one_decimal(Kind::percent, *fraction * 100) : unknown();
}

Cell Cell::of_duration(double seconds) {
    return {Kind::number, slurm_time(Seconds{static_cast<Seconds::rep>(seconds)}), seconds};
}

Cell Cell::of_hours(std::optional<double> seconds) {
    if (!seconds) {
        return unknown();
    }
    const double hours = *seconds / 3600;
    return {Kind::number, fmt::format("{:.1f}", hours), std::round(hours * 1e4) / 1e4};
}

Cell Cell::of_size(double amount) {
    std::string_view suffixes = " KMGTPE";
    double scaled = amount;
    for (; scaled >= 1024 && suffixes.size() > 1; suffixes.remove_prefix(1)) {
        scaled /= 1024;
    }
    return {Kind::number, fmt::format("{:.{}g}{}", scaled, scaled < 999.5 ? 3 : 4, trim(suffixes.substr(0, 1))),
            amount};
}

bool goes_before(const Cell& a, const Cell& b, Direction direction) {
    const auto rank = [](const Cell& cell) {
        return cell.kind == Cell::Kind::absent ? 2 : std::isnan(cell.number) ? 1 : 0;
    };
    if (rank(a) != rank(b) || rank(a) == 2) {
        return rank(a) < rank(b);
    }
    const auto& [low, high] = direction == Direction::ascending ? std::tie(a, b) : std::tie(b, a);
    return rank(a) == 0 ? low.number < high.number : strverscmp(low.text.c_str(), high.text.c_str()) < 0;
}

} // namespace burro::rseff
