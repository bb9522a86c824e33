#pragma once

#include "table.hpp"

// Output for programs.
namespace burro::rseff {

/// The table's own text. A cell that holds the delimiter is quoted as in CSV.
std::string to_delimited(const Table& table, std::string_view delimiter);

std::string to_csv(const Table& table);

/// An array with an object for each line.
std::string to_json(const Table& table);

} // namespace burro::rseff
