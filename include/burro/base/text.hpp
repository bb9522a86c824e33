#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace burro {

using Strings = std::vector<std::string>;

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
bool equals_ignoring_case(std::string_view a, std::string_view b);

/// The parts between separators, empty ones included. They point into `text`.
std::vector<std::string_view> split(std::string_view text, char separator);

/// The trimmed, non-empty parts between separators.
Strings split_list(std::string_view text, char separator = ',');

std::string join(const Strings& parts, std::string_view separator);
bool contains(const Strings& list, std::string_view item);

/// Makes a user's text safe for a terminal or a log: control characters, bidirectional overrides and
/// bytes that are not UTF-8 become visible escapes such as \n and \x1b.
std::string printable(std::string_view text);

/// The choice with the fewest edits from `word`, ignoring case. `choices` must not be empty.
std::string nearest_spelling(std::string_view word, const Strings& choices);

/// Reads "0-2,5" as 0, 1, 2, 5.
std::vector<unsigned> parse_cpu_list(std::string_view text);

/// "1 CPU", "2 CPUs".
std::string pluralise(unsigned long long count, std::string_view noun);

/// The first few, as in "a, b, c and 4 more".
std::string some_of(const Strings& items, std::size_t most, std::string_view separator = ", ");

/// Whether the byte is a later one of a character in UTF-8.
inline bool continues_character(char byte) {
    return (static_cast<unsigned char>(byte) & 0xc0U) == 0x80U;
}

/// The number that the whole of `text` spells, if it fits.
template <typename Number>
std::optional<Number> parse_number(std::string_view text) {
    Number value{};
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error != std::errc{} || end != text.end()) {
        return std::nullopt;
    }
    return value;
}

/// A C string that may be null.
inline std::string_view or_empty(const char* text) {
    return text == nullptr ? std::string_view{} : text;
}

} // namespace burro
