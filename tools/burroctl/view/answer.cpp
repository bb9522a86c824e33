#include "answer.hpp"

#include "../json.hpp"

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

} // namespace

void print_answer(const Answer& answer, bool json) {
    const auto& [summary, details, advice, in_the_way, start] = answer.explanation;
    const std::string headline = fmt::format("{} {}.", answer.job.empty() ? "This job" : "Job " + answer.job, summary);
    if (json) {
        Strings labels;
        std::ranges::transform(in_the_way, std::back_inserter(labels), &QueuedJob::label);
        const auto or_null = [](const std::string& text) { return text.empty() ? Document() : Document(text); };
        fmt::print("{}",
                   printed({{"job", or_null(answer.job)},
                            {"state", answer.state},
                            {"reason", or_null(answer.reason)},
                            {"summary", headline},
                            {"details", details},
                            {"advice", advice},
                            {"in_the_way", labels},
                            {"expected_start", start ? Document(start->time_since_epoch().count()) : Document()}}));
        return;
    }
    std::string text = wrapped(headline);
    for (const Strings* paragraph : {&details, &advice}) {
        text += paragraph->empty() ? "" : "\n";
        for (const auto& sentence : *paragraph) {
            text += wrapped(sentence);
        }
    }
    fmt::print("{}", text);
}

} // namespace burro
