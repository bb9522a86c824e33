#include "burro/base/units.hpp"

#include "burro/base/error.hpp"
#include "burro/base/text.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace burro {
namespace {

struct TimeUnit {
    std::string_view name;
    std::string_view short_name;
    long seconds;
};

constexpr std::array<TimeUnit, 5> time_units{
    {{"week", "wk", 604800}, {"day", "d", 86400}, {"hour", "hr", 3600}, {"minute", "min", 60}, {"second", "sec", 1}}};
constexpr double longest_seconds = 10 * 366 * 86400.0;
constexpr double largest_bytes = 0x1p60;

struct Quantity {
    std::optional<double> number;
    std::string unit;
};

/// Takes a number and the letters after it off the front of `text`.
Quantity take_quantity(std::string_view& text) {
    const auto number_end = std::min(text.find_first_not_of("0123456789."), text.size());
    const auto number = parse_number<double>(text.substr(0, number_end));
    text = trim(text.substr(number_end));
    const auto unit_end = std::min(text.find_first_of("0123456789. "), text.size());
    std::string unit = lower(text.substr(0, unit_end));
    text = trim(text.substr(unit_end));
    return {number, unit};
}

std::optional<double> seconds_in_units(std::string_view text) {
    double total = 0;
    do {
        auto [number, name] = take_quantity(text);
        if (name.size() > 2 && name.ends_with('s')) {
            name.pop_back();
        }
        const auto* unit = std::ranges::find_if(time_units, [&word = name](const TimeUnit& known) {
            return word == known.name || word == known.short_name || word == known.name.substr(0, 1);
        });
        if (!number || unit == time_units.end()) {
            return std::nullopt;
        }
        total += *number * static_cast<double>(unit->seconds);
    } while (!text.empty());
    return total;
}

std::optional<double> seconds_on_clock(std::string_view text) {
    const auto dash = text.find('-');
    const bool has_days = dash != std::string_view::npos;
    const auto days = has_days ? parse_number<unsigned>(text.substr(0, dash)) : 0U;
    const auto fields = split(has_days ? text.substr(dash + 1) : text, ':');
    if (!days || fields.size() > 3 || (!has_days && fields.size() != 3)) {
        return std::nullopt;
    }
    double total = *days * 86400.0;
    double scale = 3600;
    for (const auto field : fields) {
        const auto number = parse_number<unsigned>(field);
        if (!number) {
            return std::nullopt;
        }
        total += *number * scale;
        scale /= 60;
    }
    return total;
}

} // namespace

Seconds parse_duration(std::string_view text) {
    text = trim(text);
    if (text == "0") {
        return {};
    }
    const bool on_clock = text.find_first_of(":-") != std::string_view::npos;
    const auto seconds = on_clock ? seconds_on_clock(text) : seconds_in_units(text);
    if (!seconds) {
        throw Error("'{}' is not a duration; give a unit, as in 30s, 90m, 48h or 2d, or write 2-00:00:00",
                    printable(text));
    }
    if (*seconds > longest_seconds) {
        throw Error("'{}' is longer than the limit of 10 years", printable(text));
    }
    return Seconds{std::llround(*seconds)};
}

Bytes parse_size(std::string_view text) {
    std::string_view rest = trim(text);
    if (rest == "0") {
        return {};
    }
    const auto [number, unit] = take_quantity(rest);
    const auto power = unit.empty() ? std::string_view::npos : std::string_view("bkmgtp").find(unit.front());
    const auto suffix = std::string_view(unit).substr(unit.empty() ? 0 : 1);
    const bool suffix_fits = suffix.empty() || (power > 0 && (suffix == "b" || suffix == "i" || suffix == "ib"));
    if (!number || !rest.empty() || power == std::string_view::npos || !suffix_fits) {
        throw Error("'{}' is not a size; give a unit, as in 512M, 60G or 2 TB", printable(trim(text)));
    }
    const double bytes = std::ldexp(*number, static_cast<int>(10 * power));
    if (bytes > largest_bytes) {
        throw Error("'{}' is larger than the limit of 1024P", printable(trim(text)));
    }
    return {static_cast<std::uint64_t>(bytes)};
}

double parse_percentage(std::string_view text) {
    std::string_view rest = trim(text);
    const auto [number, unit] = take_quantity(rest);
    if (!number || unit != "%" || !rest.empty() || *number > 100) {
        throw Error("'{}' is not a percentage from 0% to 100%", printable(trim(text)));
    }
    return *number / 100;
}

std::string slurm_time(Seconds duration) {
    const auto seconds = duration.count();
    const auto clock = fmt::format("{:02}:{:02}:{:02}", seconds / 3600 % 24, seconds / 60 % 60, seconds % 60);
    return seconds >= 86400 ? fmt::format("{}-{}", seconds / 86400, clock) : clock;
}

std::string human_duration(Seconds duration) {
    Strings parts;
    auto left = duration.count();
    for (const auto& unit : time_units) {
        if (unit.name != "week" && left >= unit.seconds) {
            parts.push_back(pluralise(static_cast<unsigned long long>(left / unit.seconds), unit.name));
            left %= unit.seconds;
        }
    }
    return parts.empty() ? "0 seconds" : join(parts, " ");
}

std::string slurm_size(Bytes size) {
    const auto mib = size.mib();
    return mib > 0 && mib % 1024 == 0 ? fmt::format("{}G", mib / 1024) : fmt::format("{}M", mib);
}

} // namespace burro
