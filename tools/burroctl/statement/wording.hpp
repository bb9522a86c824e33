#pragma once

#include "statement.hpp"

// What the text and the page both say.
namespace burro {

struct StatementSection {
    std::string title;
    Strings sentences;
    std::vector<Strings> table; ///< The first row is the heading.
};

std::string title_of(const Statement& statement);
std::vector<StatementSection> sections_of(const Statement& statement);
/// "0.25", "3.5", "1200".
std::string rounded(double number);

} // namespace burro
