#include "burro/base/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>

namespace burro {
namespace {

char lower_char(char c) {
    return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

/// The length of the harmless UTF-8 character that `text` starts with, or 0.
std::size_t harmless_length(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text.front());
    if (lead < 0x80) {
        return lead >= 0x20 && lead != 0x7f ? 1 : 0;
    }
    const std::size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
    if (lead < 0xc2 || lead > 0xf4 || text.size() < length) {
        return 0;
    }
    char32_t code = lead & (0x7fU >> length);
    for (const char next : text.substr(1, length - 1)) {
        if (!continues_character(next)) {
            return 0;
        }
        code = code << 6U | (static_cast<unsigned char>(next) & 0x3fU);
    }
    const char32_t smallest = length == 4 ? 0x10000 : length == 3 ? 0x800 : 0xa0; // below 0xa0 are the C1 controls
    const bool invalid = code < smallest || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff);
    const bool moves_text = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return invalid || moves_text ? 0 : length;
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j < row.size(); ++j) {
            const std::size_t replaced = diagonal + (lower_char(letter) == lower_char(b[j - 1]) ? 0 : 1);
            diagonal = row[j];
            row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
        }
    }
    return row.back();
}

} // namespace

std::string_view trim(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    const auto first = text.find_first_not_of(blanks);
    return first == std::string_view::npos ? std::string_view{}
                                           : text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string lower(std::string_view text) {
    std::string result(text);
    std::ranges::transform(result, result.begin(), lower_char);
    return result;
}

bool equals_ignoring_case(std::string_view a, std::string_view b) {
    return std::ranges::equal(a, b, {}, lower_char, lower_char);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    for (auto end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
        parts.push_back(text.substr(0, end));
        text.remove_prefix(end + 1);
    }
    parts.push_back(text);
    return parts;
}

Strings split_list(std::string_view text, char separator) {
    Strings items;
    for (const auto part : split(text, separator)) {
        if (const auto item = trim(part); !item.empty()) {
            items.emplace_back(item);
        }
    }
    return items;
}

std::string join(const Strings& parts, std::string_view separator) {
    return fmt::format("{}", fmt::join(parts, separator));
}

bool contains(const Strings& list, std::string_view item) {
    return std::find(list.begin(), list.end(), item) != list.end();
}

std::string printable(std::string_view text) {
    std::string result;
    result.reserve(text.size());
    while (!text.empty()) {
        const std::size_t length = harmless_length(text);
        if (length > 0) {
            result += text.substr(0, length);
        } else if (text.front() == '\n') {
            result += "\\n";
        } else if (text.front() == '\t') {
            result += "\\t";
        } else {
            result += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
        }
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return result;
}

std::string nearest_spelling(std::string_view word, const Strings& choices) {
    return *std::ranges::min_element(choices, {},
                                     [&](const std::string& choice) { return edit_distance(word, choice); });
}

std::vector<unsigned> parse_cpu_list(std::string_view text) {
    std::vector<unsigned> cpus;
    for (const auto& range : split_list(text)) {
        const auto ends = split(range, '-');
        const auto last = parse_number<std::uint16_t>(ends.back());
        for (unsigned cpu = parse_number<std::uint16_t>(ends.front()).value_or(0); last && cpu <= *last; ++cpu) {
            cpus.push_back(cpu);
        }
    }
    return cpus;
}

std::string some_of(const Strings& items, std::size_t most, std::string_view separator) {
    const auto shown = std::span(items).first(std::min(items.size(), most));
    return fmt::format("{}{}", fmt::join(shown, separator),
                       items.size() > most ? fmt::format(" and {} more", items.size() - most) : "");
}

std::string pluralise(unsigned long long count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

} // namespace burro
