#include "export.hpp"

#include "burro/base/text.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace burro::rseff {
namespace {

using Line = std::span<const Cell>;

std::string in_quotes(std::string_view text) {
    std::string result = "\"";
    for (const char letter : text) {
        result.append(letter == '"' ? 2 : 1, letter);
    }
    return result + '"';
}

template <typename Spell>
std::string delimited(const Table& table, std::string_view delimiter, Spell spell) {
    Strings titles;
    std::ranges::transform(table.headings, std::back_inserter(titles), &Heading::title);
    std::string out = join(titles, delimiter) + '\n';
    table.for_each_line([&](Line line) {
        for (const auto& cell : line) {
            out.append(spell(cell)).append(&cell == &line.back() ? "\n" : delimiter);
        }
    });
    return out;
}

std::string number(const Cell& cell) {
    return cell.kind == Cell::Kind::percent ? cell.text : fmt::format("{}", cell.number);
}

std::string csv_value(const Cell& cell) {
    if (cell.kind != Cell::Kind::text) {
        return cell.kind == Cell::Kind::absent ? "" : number(cell);
    }
    std::string text = printable(cell.text);
    // A spreadsheet would run these as formulas.
    if (trim(text).find_first_of("=+-@") == 0) {
        text.insert(0, "'");
    }
    return text.find_first_of(",\";") == std::string::npos ? text : in_quotes(text);
}

std::string json_value(const Cell& cell) {
    if (cell.kind != Cell::Kind::text) {
        return cell.kind == Cell::Kind::absent ? "null" : number(cell);
    }
    // Most text needs no escapes, and the library takes longer to start than to write it.
    if (std::ranges::all_of(cell.text, [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; })) {
        return '"' + cell.text + '"';
    }
    return nlohmann::json(cell.text).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
}

} // namespace

std::string to_delimited(const Table& table, std::string_view delimiter) {
    return delimited(table, delimiter, [&](const Cell& cell) {
        std::string text = printable(cell.text);
        const bool splits = !delimiter.empty() && text.find(delimiter) != std::string::npos;
        return splits || text.starts_with('"') ? in_quotes(text) : text;
    });
}

std::string to_csv(const Table& table) {
    return delimited(table, ",", csv_value);
}

std::string to_json(const Table& table) {
    std::string out = "[";
    table.for_each_line([&](Line line) {
        out += out.size() == 1 ? "\n{" : ",\n{";
        for (std::size_t column = 0; column < line.size(); ++column) {
            out.append(column == 0 ? "\"" : ",\"").append(table.headings[column].title).append("\":");
            out += json_value(line[column]);
        }
        out += '}';
    });
    out += "\n]\n";
    return out;
}

} // namespace burro::rseff
