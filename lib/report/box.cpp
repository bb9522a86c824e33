#include "box.hpp"

#include <fmt/core.h>

namespace burro {
namespace {

constexpr std::size_t text_width = 72;

void add_line(std::string& box, std::string_view text) {
    box += fmt::format("# {:<{}} #\n", text, text_width);
}

/// `line` is the start of the first line; later ones are indented as far.
void add_wrapped(std::string& box, std::string line, std::string_view text) {
    const std::size_t indent = line.size();
    const auto safe = printable(text);
    for (const auto word : split(safe, ' ')) {
        // An option stays with its value, so that it can be copied.
        const bool after_option = line.size() >= 3 && line.compare(line.size() - 3, 2, " -") == 0;
        const std::size_t needed = word.size() + (word.size() == 2 && word[0] == '-' ? 11 : 0);
        if (line.size() > indent && !after_option && line.size() + 1 + needed > text_width) {
            add_line(box, line);
            line.assign(indent, ' ');
        }
        line.append(line.size() > indent ? " " : "").append(word);
    }
    add_line(box, line);
}

} // namespace

std::string draw_box(std::string_view title, const ReportRows& rows, const Strings& paragraphs) {
    const std::string rule = std::string(text_width + 4, '#') + '\n';
    std::string box = rule;
    add_line(box, fmt::format("{:^{}}", title, text_width));
    box += rule;
    for (const auto& [name, value] : rows) {
        add_wrapped(box, fmt::format("{:<21} ", printable(name) + ':'), value);
    }
    for (const auto& paragraph : paragraphs) {
        add_line(box, "");
        add_wrapped(box, "", paragraph);
    }
    return box + rule;
}

} // namespace burro
