#pragma once

#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace burro::rseff {

struct Cell {
    /// What JSON and CSV get: null, the text, or the number.
    enum class Kind { absent, text, number, percent };

    Kind kind = Kind::absent;
    std::string text;    ///< A percentage's is without the sign.
    double number = NAN; ///< Where there is one, it decides the order.

    static Cell unknown() { return {Kind::absent, "---"}; }
    static Cell of_text(std::string text) { return {text.empty() ? Kind::absent : Kind::text, std::move(text)}; }
    static Cell of_count(std::size_t count);
    static Cell of_percent(std::optional<double> fraction);
    static Cell of_duration(double seconds);
    static Cell of_hours(std::optional<double> seconds);
    /// With a suffix in powers of 1024, and three digits.
    static Cell of_size(double amount);
};

enum class Palette {
    none,
    state,
    high_is_good,
    middle_is_good,
};

struct Heading {
    std::string title;
    Palette palette = Palette::none;
    char alignment = '^';
    std::optional<std::size_t> width;
    bool keeps_end = false; ///< When the text is cut to the width.
};

/// One or more lines' cells, line after line: a job with its nodes and GPUs, or a group.
using Block = std::vector<Cell>;

struct Table {
    std::vector<Heading> headings;
    std::vector<Block> blocks;

    template <typename Visit>
    void for_each_line(Visit visit) const {
        for (const std::span<const Cell> block : blocks) {
            for (std::size_t start = 0; start < block.size(); start += headings.size()) {
                visit(block.subspan(start, headings.size()));
            }
        }
    }
};

enum class Direction { ascending, descending };

/// Whether `a` goes first. Numbers come before text, and what is absent is last in either direction.
bool goes_before(const Cell& a, const Cell& b, Direction direction);

} // namespace burro::rseff
