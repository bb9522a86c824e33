#include "burro/policy/policy_file.hpp"

#include "burro/base/error.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <functional>
#include <map>

namespace burro {
namespace {

/// Keys and keywords ignore letter case, and treat "-" and " " as "_".
std::string normalised(std::string_view word) {
    std::string result = lower(trim(word));
    std::ranges::replace_if(result, [](char c) { return c == '-' || c == ' '; }, '_');
    return result;
}

template <typename Value>
Value one_of(std::string_view word, const std::vector<std::pair<std::string, Value>>& choices) {
    Strings names;
    for (const auto& [name, value] : choices) {
        if (normalised(name) == normalised(word)) {
            return value;
        }
        names.push_back(name);
    }
    throw Error("'{}' is not one of {}; did you mean '{}'?", printable(word), join(names, ", "),
                nearest_spelling(word, names));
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

/// Text of letters, digits and `others`, which is therefore safe in Slurm's files and commands.
std::string name_from(std::string name, std::string_view others) {
    const auto allowed = [&](char c) {
        return std::isalnum(static_cast<unsigned char>(c)) != 0 || others.find(c) != std::string_view::npos;
    };
    if (name.size() > 64 || name.front() == '-' || !std::ranges::all_of(name, allowed)) {
        throw Error("'{}' is not a name of at most 64 letters, digits and \"{}\"", name, others);
    }
    return name;
}

/// A YAML list, or one line with commas.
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
        throw Error("'{}' is not from {} to {}", text_of(node), spoken(least), spoken(most));
    }
    return duration;
}

/// Slurm rounds time limits up to whole minutes too.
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

void read_external_share(Policy::Memory& memory, const YAML::Node& node) {
    if (!text_of(node).ends_with('%')) {
        memory.external_total = memory_of(node);
    } else if ((memory.external_share = parse_percentage(text_of(node))) == 0) {
        throw Error("with 0% no external job could run; `profile: project` keeps external users out");
    }
}

double member_share_of(const YAML::Node& node) {
    const double share = parse_percentage(text_of(node));
    if (share < 0.5 || share > 0.99) {
        throw Error("'{}' is not from 50% to 99%", text_of(node));
    }
    return share;
}

void read_mail_domains(Policy::Mail& mail, const YAML::Node& node) {
    for (const auto& domain : list_of(node)) {
        mail.domains.push_back(name_from(lower(domain), ".-"));
    }
}

using Node = const YAML::Node&;
using Setter = void (*)(Policy&, Node);

const std::map<std::string, Setter, std::less<>>& setters() {
    using namespace std::chrono_literals;
    static const std::map<std::string, Setter, std::less<>> table{
        {"version", [](Policy&, Node n) { number_of(n, 1, 1); }},
        {"profile", [](Policy& p, Node n) { p.profile = parse_profile(text_of(n)); }},
        {"pool", [](Policy& p, Node n) { p.pool = name_from(lower(text_of(n)), "_-"); }},
        {"sharing",
         [](Policy& p, Node n) {
             p.sharing =
                 one_of<Sharing>(text_of(n), {{"timeslice", Sharing::timeslice}, {"weighted", Sharing::weighted}});
         }},
        {"timeslice", [](Policy& p, Node n) { p.timeslice = duration_of(n, 5s, 18h); }},
        {"help", [](Policy& p, Node n) { p.help = text_of(n); }},
        {"node.name", [](Policy& p, Node n) { p.node.name = name_from(text_of(n), "._-"); }},
        {"node.memory", [](Policy& p, Node n) { p.node.memory = memory_of(n); }},
        {"node.gpus", [](Policy& p, Node n) { p.node.gpus = number_of(n, 1, 64); }},
        {"project.groups", [](Policy& p, Node n) { p.project.groups = list_of(n); }},
        {"project.heads", [](Policy& p, Node n) { p.project.heads = list_of(n); }},
        {"batch.partition", [](Policy& p, Node n) { p.batch.partition = name_from(text_of(n), "_-"); }},
        {"batch.default_time", [](Policy& p, Node n) { p.batch.default_time = time_limit_of(n); }},
        {"batch.max_time", [](Policy& p, Node n) { p.batch.max_time = time_limit_of(n); }},
        {"batch.long_time", [](Policy& p, Node n) { p.batch.long_time = time_limit_of(n); }},
        {"interactive.partition", [](Policy& p, Node n) { p.interactive.partition = name_from(text_of(n), "_-"); }},
        {"interactive.default_time", [](Policy& p, Node n) { p.interactive.default_time = time_limit_of(n); }},
        {"interactive.max_time", [](Policy& p, Node n) { p.interactive.max_time = time_limit_of(n); }},
        {"interactive.layers", [](Policy& p, Node n) { p.interactive.layers = number_of(n, 1, 8); }},
        {"memory.enforce", [](Policy& p, Node n) { p.memory.enforce = boolean_of(n); }},
        {"memory.default_per_cpu", [](Policy& p, Node n) { p.memory.default_per_cpu = memory_of(n); }},
        {"memory.external_share", [](Policy& p, Node n) { read_external_share(p.memory, n); }},
        {"weighted.member_share", [](Policy& p, Node n) { p.weighted.member_share = member_share_of(n); }},
        {"weighted.max_stretch", [](Policy& p, Node n) { p.weighted.max_stretch = number_of(n, 1, 20); }},
        {"gpu.reclaim_grace", [](Policy& p, Node n) { p.gpu.reclaim_grace = duration_of(n, 0s, 24h); }},
        {"report.append", [](Policy& p, Node n) { p.report.append = boolean_of(n); }},
        {"mail.program",
         [](Policy& p, Node n) {
             p.mail.program = one_of<MailProgram>(
                 text_of(n),
                 {{"auto", MailProgram::automatic}, {"burro", MailProgram::burro}, {"site", MailProgram::site}});
         }},
        {"mail.domains", [](Policy& p, Node n) { read_mail_domains(p.mail, n); }},
        {"mail.from", [](Policy& p, Node n) { p.mail.from = name_from(text_of(n), "@.+_-"); }},
    };
    return table;
}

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

const std::vector<std::pair<std::string, Profile>>& profiles() {
    static const std::vector<std::pair<std::string, Profile>> names{
        {"public", Profile::public_machine}, {"project", Profile::project}, {"open-project", Profile::open_project}};
    return names;
}

} // namespace

Profile parse_profile(std::string_view text) {
    return one_of(text, profiles());
}

std::string_view name_of(Profile profile) {
    return std::ranges::find(profiles(), profile, &std::pair<std::string, Profile>::second)->first;
}

Policy parse_policy(const std::string& text, const std::string& file_name) {
    return PolicyReader(file_name).read(text);
}

} // namespace burro
