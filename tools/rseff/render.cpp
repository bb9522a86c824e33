#include "render.hpp"

#include "export.hpp"
#include "terminal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace burro::rseff {
namespace {

using Line = std::span<const Cell>;

/// ANSI's numbers.
enum class Ink { plain = 0, bold = 1, red = 31, green = 32, yellow = 33, blue = 34, magenta = 35, cyan = 36 };

Ink state_ink(std::string_view state) {
    constexpr std::array<std::pair<std::string_view, Ink>, 7> inks{{{"COMPLETED", Ink::green},
                                                                    {"FAILED", Ink::red},
                                                                    {"TIMEOUT", Ink::red},
                                                                    {"OUT_OF_MEMORY", Ink::red},
                                                                    {"RUNNING", Ink::cyan},
                                                                    {"CANCELLED", Ink::yellow},
                                                                    {"PENDING", Ink::blue}}};
    const auto* entry = std::ranges::find(inks, state, &std::pair<std::string_view, Ink>::first);
    return entry == inks.end() ? Ink::plain : entry->second;
}

Ink ink_of(const Cell& cell, Palette palette) {
    if (palette == Palette::state) {
        return state_ink(cell.text);
    }
    if (palette == Palette::none || cell.kind != Cell::Kind::percent) {
        return Ink::plain;
    }
    if (cell.number < 20) {
        return Ink::red;
    }
    if (palette == Palette::high_is_good) {
        return cell.number > 80 ? Ink::green : Ink::plain;
    }
    return cell.number > 105 ? Ink::magenta : cell.number > 90 ? Ink::red : cell.number > 60 ? Ink::green : Ink::plain;
}

bool starts_character(char byte) {
    return !continues_character(byte);
}

std::size_t characters(std::string_view text) {
    return static_cast<std::size_t>(std::ranges::count_if(text, starts_character));
}

/// Where the character with this index starts.
std::size_t offset_of(std::string_view text, std::size_t index) {
    const auto* place = std::ranges::find_if(text, [&](char byte) { return starts_character(byte) && index-- == 0; });
    return static_cast<std::size_t>(place - text.begin());
}

void append_padded(std::string& out, std::string_view text, const Heading& heading, Ink ink) {
    const std::size_t width = *heading.width;
    const std::size_t length = characters(text);
    if (length > width) {
        text =
            heading.keeps_end ? text.substr(offset_of(text, length - width)) : text.substr(0, offset_of(text, width));
    }
    const std::size_t padding = width - std::min(length, width);
    const std::size_t before = heading.alignment == '<' ? 0 : heading.alignment == '>' ? padding : padding / 2;
    if (ink != Ink::plain) {
        out += fmt::format("\x1b[{}m", static_cast<int>(ink));
    }
    out.append(before, ' ').append(text).append(padding - before, ' ');
    if (ink != Ink::plain) {
        out += "\x1b[0m";
    }
}

std::vector<Heading> with_widths(const Table& table) {
    std::vector<std::size_t> longest(table.headings.size());
    table.for_each_line([&](Line line) {
        for (std::size_t column = 0; column < line.size(); ++column) {
            const auto& cell = line[column];
            const auto length = cell.kind == Cell::Kind::text ? characters(printable(cell.text)) : cell.text.size();
            longest[column] = std::max(longest[column], length);
        }
    });
    auto headings = table.headings;
    for (std::size_t column = 0; auto& heading : headings) {
        heading.width = heading.width.value_or(std::max(longest[column], heading.title.size()) + 2);
        ++column;
    }
    return headings;
}

std::string padded(const Table& table, bool colour) {
    const auto headings = with_widths(table);
    std::string out;
    for (const auto& heading : headings) {
        append_padded(out, heading.title, heading, colour ? Ink::bold : Ink::plain);
        out += &heading == &headings.back() ? '\n' : ' ';
    }
    table.for_each_line([&](Line line) {
        // reportseff trims a line before it strips colour, so the padding of a coloured cell always stays.
        std::size_t kept = out.size();
        for (std::size_t column = 0; column < line.size(); ++column) {
            const auto& cell = line[column];
            const auto ink = ink_of(cell, headings[column].palette);
            append_padded(out, cell.kind == Cell::Kind::percent ? cell.text + '%' : printable(cell.text),
                          headings[column], colour ? ink : Ink::plain);
            kept = ink == Ink::plain ? kept : out.size();
            out += ' ';
        }
        out.resize(std::max(kept, out.find_last_not_of(' ') + 1));
        out += '\n';
    });
    return out;
}

std::string single_column(const Table& table) {
    std::string out;
    table.for_each_line([&](Line line) { out.append(printable(line.front().text)) += '\n'; });
    return out.empty() ? "\n" : out;
}

} // namespace

std::string render(const Table& table, const Options& options) {
    if (options.exports()) {
        return options.style == Style::json ? to_json(table) : to_csv(table);
    }
    if (table.headings.size() == 1) {
        return single_column(table);
    }
    return options.style == Style::parsable ? to_delimited(table, options.delimiter)
                                            : padded(table, wants_colour(options));
}

} // namespace burro::rseff
