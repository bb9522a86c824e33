#include "policy_values.hpp"

#include <algorithm>

#include <yaml-cpp/yaml.h>

namespace burro {

std::string normalised(std::string_view word) {
    std::string result = lower(trim(word));
    std::ranges::replace_if(result, [](char c) { return c == '-' || c == ' '; }, '_');
    return result;
}

std::string text_of(const YAML::Node& node) {
    if (!node.IsScalar() || trim(node.Scalar()).empty()) {
        throw Error("it needs one value{}", node.IsSequence() || node.IsMap() ? ", not several" : "");
    }
    std::string text(trim(node.Scalar()));
    if (printable(text) != text) {
        throw Error("'{}' is not plain text on one line", printable(text));
    }
    return text;
}

std::string name_from(std::string name, std::string_view others) {
    const auto allowed = [&](char c) {
        return std::isalnum(static_cast<unsigned char>(c)) != 0 || others.find(c) != std::string_view::npos;
    };
    if (name.empty() || name.size() > 64 || name.front() == '-' || !std::ranges::all_of(name, allowed)) {
        throw Error("'{}' is not a name of at most 64 letters, digits and \"{}\"", name, others);
    }
    return name;
}

Strings list_of(const YAML::Node& node) {
    if (node.IsMap()) {
        throw Error("it needs a list, as in [first, second]");
    }
    if (node.IsScalar()) {
        return split_list(text_of(node));
    }
    Strings items;
    for (const auto& item : node) {
        items.push_back(text_of(item));
    }
    return items;
}

std::string hosts_of(const YAML::Node& node) {
    std::string hosts = node.IsScalar() ? text_of(node) : join(list_of(node), ",");
    std::erase(hosts, ' ');
    const auto allowed = [](unsigned char c) {
        return std::isalnum(c) != 0 || or_empty("._-,[]").find(static_cast<char>(c)) != std::string_view::npos;
    };
    if (hosts.empty() || !std::ranges::all_of(hosts, allowed)) {
        throw Error("'{}' is not a list of nodes, as in node[1-4],gpu1", hosts);
    }
    return hosts;
}

bool boolean_of(const YAML::Node& node) {
    return one_of<bool>(text_of(node),
                        {{"true", true}, {"false", false}, {"yes", true}, {"no", false}, {"on", true}, {"off", false}});
}

unsigned number_of(const YAML::Node& node, unsigned least, unsigned most) {
    const auto number = parse_number<unsigned>(text_of(node));
    if (!number || *number < least || *number > most) {
        throw Error("'{}' is not a whole number from {} to {}", text_of(node), least, most);
    }
    return *number;
}

Seconds duration_of(const YAML::Node& node, Seconds least, Seconds most) {
    const Seconds duration = parse_duration(text_of(node));
    if (duration < least || duration > most) {
        throw Error("'{}' is not from {} to {}", text_of(node), human_duration(least), human_duration(most));
    }
    return duration;
}

Seconds time_limit_of(const YAML::Node& node) {
    return std::chrono::ceil<Minutes>(duration_of(node, Minutes{1}, std::chrono::days{365}));
}

Bytes memory_of(const YAML::Node& node) {
    const Bytes size = parse_size(text_of(node));
    if (size.mib() == 0) {
        throw Error("'{}' is less than 1M", text_of(node));
    }
    return Bytes::from_mib(size.mib());
}

} // namespace burro
