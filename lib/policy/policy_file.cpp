#include "burro/policy/policy_file.hpp"

#include "burro/base/error.hpp"
#include "policy_keys.hpp"

#include <algorithm>
#include <map>

namespace burro {
namespace {

bool is_section(const std::string& key) {
    const auto next = setters().lower_bound(key + '.');
    return next != setters().end() && next->first.starts_with(key + '.');
}

/// What an unknown key was probably meant to be.
std::string suggestion_for(const std::string& key) {
    const auto leaf_of = [](const std::string& path) { return path.substr(path.rfind('.') + 1); };
    const std::string section = key.substr(0, key.rfind('.') + 1);
    Strings siblings;
    for (const auto& [known, setter] : setters()) {
        if (leaf_of(known) == leaf_of(key)) {
            const auto dot = known.find('.');
            return dot == std::string::npos ? "it belongs at the start of a line, with no indent"
                                            : fmt::format("it belongs indented under '{}:'", known.substr(0, dot));
        }
        if (known.starts_with(section)) {
            siblings.push_back(known.substr(section.size(), known.find('.', section.size()) - section.size()));
        }
    }
    return siblings.empty() ? "remove it" : fmt::format("did you mean '{}'?", nearest_spelling(leaf_of(key), siblings));
}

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

class PolicyReader {
public:
    explicit PolicyReader(std::string file) : m_file(std::move(file)) {}

    Policy read(const std::string& text) {
        try {
            for (const auto& document : YAML::LoadAll(text)) {
                read_map(document, "");
            }
        } catch (const YAML::Exception& error) {
            const auto lines = split(text, '\n');
            const auto line = static_cast<std::size_t>(std::max(error.mark.line, 0));
            const bool has_tab = line < lines.size() && lines[line].starts_with('\t');
            fail(error.mark.line + 1,
                 has_tab ? "YAML indents with spaces, not tabs" : "not YAML: " + printable(error.msg));
        }
        check_whole();
        return m_policy;
    }

private:
    [[noreturn]] void fail(int line, const std::string& cause) const {
        throw Error("{}:{}: {}", m_file, std::max(line, 1), cause);
    }

    void read_map(const YAML::Node& map, const std::string& prefix) {
        if (!map.IsMap() && !map.IsNull()) {
            fail(map.Mark().line + 1, "expected lines of `key: value`, with a space after the colon");
        }
        for (const auto& entry : map) {
            const int line = entry.first.Mark().line + 1;
            const std::string key = prefix + normalised(entry.first.Scalar());
            if (const auto [first, is_new] = m_lines.emplace(key, line); !is_new) {
                fail(line, fmt::format("'{}' is already set on line {}", key, first->second));
            }
            if (is_section(key)) {
                read_map(entry.second, key + '.');
            } else {
                read_value(key, entry.second, line);
            }
        }
    }

    void read_value(const std::string& key, const YAML::Node& value, int line) {
        const auto setter = setters().find(key);
        if (setter == setters().end()) {
            fail(line, fmt::format("unknown key '{}'; {}", printable(key.substr(0, 80)), suggestion_for(key)));
        }
        try {
            setter->second(m_policy, value);
        } catch (const Error& error) {
            fail(line, fmt::format("{}: {}", key, error.what()));
        }
    }

    /// Keeps `shorter` within `longer`: the one that the file leaves out gives way.
    void order(const std::string& shorter_key, Seconds& shorter, const std::string& longer_key, Seconds& longer) {
        if (shorter <= longer) {
            return;
        }
        if (!m_lines.contains(shorter_key)) {
            shorter = longer;
        } else if (longer_key == "batch.long_time" && !m_lines.contains(longer_key)) {
            longer = shorter;
        } else {
            fail(m_lines[shorter_key], fmt::format("{} ({}) is longer than {} ({})", shorter_key, spoken(shorter),
                                                   longer_key, spoken(longer)));
        }
    }

    void check_whole() {
        auto& [batch_name, batch_default, batch_max, batch_long] = m_policy.batch;
        if (!m_lines.contains("profile")) {
            fail(1, "'profile' is missing; it is one of public, project, open-project");
        }
        if (m_policy.profile == Profile::open_project && m_policy.project.groups.empty()) {
            fail(m_lines["profile"], "open-project needs project.groups: the Unix groups whose users are members");
        }
        if (!m_lines.contains("memory.enforce")) {
            m_policy.memory.enforce = m_policy.profile != Profile::project;
        }
        for (const char* key : {"memory.default_per_cpu", "memory.external_share"}) {
            if (!m_policy.memory.enforce && m_lines.contains(key)) {
                fail(m_lines[key], fmt::format("{} needs `enforce: true` under 'memory:'", key));
            }
        }
        order("batch.max_time", batch_max, "batch.long_time", batch_long);
        order("batch.default_time", batch_default, "batch.max_time", batch_max);
        order("interactive.default_time", m_policy.interactive.default_time, "interactive.max_time",
              m_policy.interactive.max_time);
        const auto& interactive_name = m_policy.interactive.partition;
        if (batch_name.starts_with(interactive_name) || interactive_name.starts_with(batch_name)) {
            fail(std::max(m_lines["batch.partition"], m_lines["interactive.partition"]),
                 "the name of one partition must not start with that of the other");
        }
    }

    std::string m_file;
    Policy m_policy;
    std::map<std::string, int> m_lines; ///< Where each key stands.
};

} // namespace

Policy parse_policy(const std::string& text, const std::string& file_name) {
    return PolicyReader(file_name).read(with_plain_blanks(text));
}

} // namespace burro
