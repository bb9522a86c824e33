#include "wording.hpp"

#include <fmt/format.h>

namespace burro {
namespace {

std::string aligned(const std::vector<Strings>& table) {
    std::map<std::size_t, std::size_t> widths;
    for (const auto& row : table) {
        for (std::size_t column = 0; column < row.size(); ++column) {
            widths[column] = std::max(widths[column], row[column].size());
        }
    }
    std::string text;
    for (const auto& row : table) {
        text += fmt::format("  {:<{}}", row.front(), widths[0]);
        for (std::size_t column = 1; column < row.size(); ++column) {
            text += fmt::format("  {:>{}}", row[column], widths[column]);
        }
        text.erase(text.find_last_not_of(' ') + 1) += '\n';
    }
    return text;
}

} // namespace

std::string statement_text(const Statement& statement) {
    std::string text = title_of(statement) + '\n';
    for (const auto& section : sections_of(statement)) {
        text += fmt::format("\n{}\n", section.title);
        for (const auto& sentence : section.sentences) {
            text += fmt::format("  {}\n", sentence);
        }
        text += aligned(section.table);
    }
    return text;
}

} // namespace burro
