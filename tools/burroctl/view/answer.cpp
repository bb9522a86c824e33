#include "answer.hpp"

#include "../json.hpp"
#include "burro/base/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace burro {
namespace {

std::string wrapped(const std::string& sentence) {
    constexpr std::size_t width = 100;
    const std::string safe = printable(sentence);
    std::string text;
    std::size_t line_start = 0;
    bool in_command = false;
    for (const auto word : split(safe, ' ')) {
        // A command stays on one line, so that it can be copied.
        const bool breaks = !in_command && text.size() - line_start + word.size() >= width;
        text += text.empty() ? "" : breaks ? "\n" : " ";
        line_start = breaks ? text.size() : line_start;
        text += word;
        in_command ^= std::ranges::count(word, '`') % 2 == 1;
    }
    return text + '\n';
}

std::string headline_of(const Answer& answer) {
    return fmt::format("{} {}.", answer.job.empty() ? "This job" : "Job " + answer.job, answer.explanation.summary);
}

Document document_of(const Answer& answer) {
    const auto& [summary, details, advice, in_the_way, start] = answer.explanation;
    Strings labels;
    std::ranges::transform(in_the_way, std::back_inserter(labels), &QueuedJob::label);
    const auto or_null = [](const std::string& text) { return text.empty() ? Document() : Document(text); };
    return {{"job", or_null(answer.job)},
            {"state", answer.state},
            {"reason", or_null(answer.reason)},
            {"summary", headline_of(answer)},
            {"details", details},
            {"last_lines", answer.last_lines},
            {"advice", advice},
            {"in_the_way", labels},
            {"expected_start", start ? Document(start->time_since_epoch().count()) : Document()}};
}

std::string text_of(const Answer& answer) {
    std::string text = wrapped(headline_of(answer));
    const auto add = [&](const Strings& paragraph, auto shape) {
        text += paragraph.empty() ? "" : "\n";
        for (const auto& line : paragraph) {
            text += shape(line);
        }
    };
    add(answer.explanation.details, wrapped);
    add(answer.last_lines, [](const std::string& line) { return "    " + printable(line) + '\n'; });
    add(answer.explanation.advice, wrapped);
    return text;
}

} // namespace

void print_answer(const Answer& answer, bool json) {
    fmt::print("{}", json ? printed(document_of(answer)) : text_of(answer));
}

void print_answers(const std::vector<Answer>& answers, bool json) {
    Document documents = Document::array();
    Strings texts;
    for (const auto& answer : answers) {
        documents.push_back(document_of(answer));
        texts.push_back(text_of(answer));
    }
    fmt::print("{}", json ? printed(documents) : join(texts, "\n----\n"));
}

} // namespace burro
