#include "burro/base/hosts.hpp"

#include "burro/base/error.hpp"

#include <cstdint>

namespace burro {
namespace {

/// Adds the hosts of `pattern`, each after `start`.
void expand(const std::string& start, std::string_view pattern, Strings& hosts) {
    const auto open = pattern.find('[');
    if (open == std::string_view::npos) {
        if (hosts.size() == most_hosts) {
            throw Error("a list of nodes may have at most {}", most_hosts);
        }
        hosts.push_back(start + std::string(pattern));
        return;
    }
    const auto close = pattern.find(']', open);
    constexpr std::size_t longest_name = 255;
    for (const auto range : split(pattern.substr(open + 1, close - open - 1), ',')) {
        const auto first_text = range.substr(0, range.find('-'));
        const auto first = parse_number<std::uint32_t>(first_text);
        const auto last = parse_number<std::uint32_t>(range.substr(range.find('-') + 1));
        if (close == std::string_view::npos || !first || !last || *last < *first || start.size() > longest_name) {
            throw Error("'{}' is not a range of nodes, as in node[1-4,7]", printable(pattern.substr(0, longest_name)));
        }
        for (std::uint64_t number = *first; number <= *last; ++number) {
            expand(fmt::format("{}{}{:0{}}", start, pattern.substr(0, open), number, first_text.size()),
                   pattern.substr(close + 1), hosts);
        }
    }
}

} // namespace

Strings expand_hosts(std::string_view list) {
    Strings hosts;
    while (!list.empty()) {
        std::size_t end = 0;
        for (bool in_brackets = false; end < list.size() && (in_brackets || (list[end] != ',' && list[end] != ' '));
             ++end) {
            in_brackets = list[end] == '[' || (in_brackets && list[end] != ']');
        }
        if (end > 0) {
            expand("", list.substr(0, end), hosts);
        }
        list.remove_prefix(std::min(end + 1, list.size()));
    }
    return hosts;
}

std::string compress_hosts(const Strings& hosts) {
    Strings runs;
    for (auto host = hosts.begin(); host != hosts.end();) {
        const std::string stem = host->substr(0, host->find_last_not_of("0123456789") + 1);
        const std::string digits = host->substr(stem.size());
        const auto first = parse_number<std::uint32_t>(digits);
        auto end = host + 1;
        while (first && end != hosts.end() &&
               *end == fmt::format("{}{:0{}}", stem, *first + (end - host), digits.size())) {
            ++end;
        }
        runs.push_back(end == host + 1 ? *host
                                       : fmt::format("{}[{}-{}]", stem, digits, (end - 1)->substr(stem.size())));
        host = end;
    }
    return join(runs, ",");
}

} // namespace burro
