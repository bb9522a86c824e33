#pragma once

#include "keys.hpp"
#include "yaml_documents.hpp"

#include <functional>

namespace burro {

inline int line_of(const YAML::Node& node) {
    return node.Mark().line + 1;
}

/// Calls `visit(key, value)` for each entry, and gives an Error from it the entry's line.
template <typename Visit>
void for_each_entry(const YAML::Node& map, const Visit& visit) {
    if (!map.IsMap() && !map.IsNull()) {
        throw MistakeOnLine(line_of(map), "expected lines of `key: value`, with a space after the colon");
    }
    for (const auto& entry : map) {
        try {
            visit(entry.first, entry.second);
        } catch (const MistakeOnLine&) {
            throw;
        } catch (const Error& error) {
            throw MistakeOnLine(line_of(entry.first), error.what());
        }
    }
}

/// Where each key stands.
using KeyLines = std::map<std::string, int>;

/// Fills a policy, a partition or a group of nodes from a map of its keys.
template <typename Target>
class KeyReader {
public:
    /// Sees each key first, and returns true if it has dealt with it.
    using Filter = std::function<bool(const std::string& key, const YAML::Node& value)>;

    explicit KeyReader(Target& target, Filter filter = {}) : m_filter(std::move(filter)) {
        for_each_key(target, [&](const Key& key, auto& member, auto read) {
            m_setters[std::string(key.name)] = [&member, read](const YAML::Node& value) { member = read(value); };
        });
    }

    const KeyLines& read(const YAML::Node& map, const std::string& prefix = "") {
        for_each_entry(map, [&](const YAML::Node& name, const YAML::Node& value) {
            const std::string key = prefix + normalised(name.Scalar());
            if (const auto [first, is_new] = m_lines.emplace(key, line_of(name)); !is_new) {
                throw Error("'{}' is already set on line {}", key, first->second);
            }
            if (m_filter && m_filter(key, value)) {
                return;
            }
            if (is_section(key)) {
                read(value, key + '.');
            } else {
                read_value(key, value);
            }
        });
        return m_lines;
    }

private:
    [[nodiscard]] bool is_section(const std::string& key) const {
        const auto next = m_setters.lower_bound(key + '.');
        return next != m_setters.end() && next->first.starts_with(key + '.');
    }

    void read_value(const std::string& key, const YAML::Node& value) {
        const auto setter = m_setters.find(key);
        if (setter == m_setters.end()) {
            throw Error("unknown key '{}'; {}", printable(key.substr(0, 80)), suggestion_for(key));
        }
        try {
            setter->second(value);
        } catch (const MistakeOnLine&) {
            throw;
        } catch (const Error& error) {
            throw Error("{}: {}", key, error.what());
        }
    }

    /// What an unknown key was probably meant to be.
    [[nodiscard]] std::string suggestion_for(const std::string& key) const {
        const auto leaf_of = [](const std::string& path) { return path.substr(path.rfind('.') + 1); };
        const std::string section = key.substr(0, key.rfind('.') + 1);
        Strings siblings;
        Strings homes;
        for (const auto& [known, setter] : m_setters) {
            if (leaf_of(known) == leaf_of(key)) {
                homes.push_back(known.substr(0, known.rfind('.') + 1));
            }
            if (known.starts_with(section)) {
                siblings.push_back(known.substr(section.size(), known.find('.', section.size()) - section.size()));
            }
        }
        if (!homes.empty()) {
            return homes.front().empty()
                       ? "it belongs at the start of a line, with no indent"
                       : fmt::format("it belongs indented under '{}:'", split(homes.front(), '.').rbegin()[1]);
        }
        if (std::is_same_v<Target, Policy> && section.empty()) {
            siblings.insert(siblings.end(), {"pools", "partitions", "nodes"});
        }
        return siblings.empty() ? "remove it"
                                : fmt::format("did you mean '{}'?", nearest_spelling(leaf_of(key), siblings));
    }

    std::map<std::string, std::function<void(const YAML::Node&)>> m_setters;
    Filter m_filter;
    KeyLines m_lines;
};

} // namespace burro
