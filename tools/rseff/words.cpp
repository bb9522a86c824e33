#include "words.hpp"

#include "burro/base/error.hpp"

#include <utility>

namespace burro::rseff {

Strings shell_words(std::string_view text) {
    Strings words;
    bool in_word = false;
    char quote = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char letter = text[at];
        if (quote == 0 && trim({&letter, 1}).empty()) {
            in_word = false;
            continue;
        }
        if (!std::exchange(in_word, true)) {
            words.emplace_back();
        }
        const char next = at + 1 < text.size() ? text[at + 1] : '\0';
        if (letter == '\\' && next != 0 && (quote == 0 || (quote == '"' && (next == '"' || next == '\\')))) {
            words.back() += text[++at];
        } else if (quote == 0 ? letter == '"' || letter == '\'' : letter == quote) {
            quote = quote == 0 ? letter : '\0';
        } else {
            words.back() += letter;
        }
    }
    if (quote != 0) {
        throw UsageError("a quote is not closed in: {}", printable(text));
    }
    return words;
}

} // namespace burro::rseff
