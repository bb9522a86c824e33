#include "policy_source.hpp"

#include "burro/base/error.hpp"
#include "burro/policy/policy_file.hpp"

namespace burro {
namespace {

constexpr std::string_view prefix = "#policy# ";

} // namespace

std::string read_policy_text(const Path& policy_file) {
    if (auto text = read_file(policy_file, policy_size_limit)) {
        return std::move(*text);
    }
    const std::string settings = policy_file.filename() == "burro.yaml"
                                     ? read_file(Path(policy_file).replace_filename("burro.conf")).value_or("")
                                     : "";
    std::string text;
    for (const auto line : split(settings, '\n')) {
        text += line.starts_with(prefix) ? fmt::format("{}\n", line.substr(prefix.size())) : "";
    }
    if (text.empty()) {
        throw Error("there is no {}; `burroctl init` writes one", policy_file.string());
    }
    return text;
}

Policy read_policy(const Path& policy_file) {
    return parse_policy(read_policy_text(policy_file), policy_file);
}

std::string as_comments(const std::string& policy_text) {
    std::string comments;
    for (const auto line : split(policy_text, '\n')) {
        comments += fmt::format("{}{}\n", prefix, line);
    }
    return comments;
}

} // namespace burro
