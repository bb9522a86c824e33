#include "yaml_documents.hpp"

#include "burro/base/text.hpp"

#include <yaml-cpp/eventhandler.h>

#include <sstream>
#include <utility>

namespace burro {
namespace {

/// Text pasted from a page has no-break spaces, and old editors end a line with CR alone. YAML knows neither.
std::string with_plain_blanks(const std::string& text) {
    if (text.find('\0') != std::string::npos) {
        return text; // UTF-16, which yaml-cpp decodes
    }
    std::string plain;
    for (std::string_view rest = text; !rest.empty();) {
        const bool no_break = rest.starts_with("\xc2\xa0");
        plain += no_break ? ' ' : rest.front() == '\r' && !rest.starts_with("\r\n") ? '\n' : rest.front();
        rest.remove_prefix(no_break ? 2 : 1);
    }
    return plain;
}

/// At a comma outside any list, YAML::LoadAll makes empty documents until the memory is gone.
class StallCheck : public YAML::EventHandler {
public:
    explicit StallCheck(const std::string& text) {
        std::istringstream stream(text);
        for (YAML::Parser parser(stream); parser.HandleNextDocument(*this);) {
        }
    }

private:
    using Mark = const YAML::Mark&;
    using Text = const std::string&;

    void OnDocumentStart(Mark mark) override {
        if (std::exchange(m_last_start, mark.pos) == mark.pos) {
            throw YAML::ParserException(mark, "a stray comma or bracket");
        }
    }
    void OnDocumentEnd() override {}
    void OnNull(Mark, YAML::anchor_t) override {}
    void OnAlias(Mark, YAML::anchor_t) override {}
    void OnScalar(Mark, Text, YAML::anchor_t, Text) override {}
    void OnSequenceStart(Mark, Text, YAML::anchor_t, YAML::EmitterStyle::value) override {}
    void OnSequenceEnd() override {}
    void OnMapStart(Mark, Text, YAML::anchor_t, YAML::EmitterStyle::value) override {}
    void OnMapEnd() override {}

    int m_last_start = -1;
};

} // namespace

std::vector<YAML::Node> yaml_documents(const std::string& text) {
    const std::string plain = with_plain_blanks(text);
    try {
        const StallCheck check(plain);
        return YAML::LoadAll(plain);
    } catch (const YAML::Exception& error) {
        const auto lines = split(plain, '\n');
        const auto line = static_cast<std::size_t>(std::max(error.mark.line, 0));
        const auto shown = line < lines.size() ? lines[line].substr(0, 80) : "";
        throw MistakeOnLine(error.mark.line + 1,
                            shown.starts_with('\t')
                                ? "YAML indents with spaces, not tabs"
                                : printable(fmt::format("not YAML: {} in '{}'", error.msg, trim(shown))));
    }
}

} // namespace burro
