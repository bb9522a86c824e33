#include "policy_keys.hpp"

#include "burro/base/error.hpp"
#include "burro/policy/policy_file.hpp"

#include <algorithm>

namespace burro {
namespace {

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
        return;
    }
    memory.external_share = parse_percentage(text_of(node));
    if (memory.external_share == 0) {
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

bool is_off(const YAML::Node& node) {
    return contains({"off", "none", "never", "no", "false"}, lower(text_of(node)));
}

std::optional<Seconds> duration_or_off(const YAML::Node& node, Seconds least) {
    return is_off(node) ? std::nullopt : std::optional(duration_of(node, least, std::chrono::days{7}));
}

/// "0.75", or "75%" as systemd and top write it.
double cores_of(const YAML::Node& node) {
    const std::string text = text_of(node);
    const bool is_percentage = text.ends_with('%');
    const auto number =
        parse_number<double>(trim(std::string_view(text).substr(0, text.size() - (is_percentage ? 1 : 0))));
    const double cores = number.value_or(0) / (is_percentage ? 100 : 1);
    if (!(cores >= 0.1 && cores <= 1024)) {
        throw Error("'{}' is not a number of cores from 0.1 to 1024, as in 0.75 or 75%", text);
    }
    return cores;
}

std::string absolute_path(std::string path) {
    if (!path.starts_with('/')) {
        throw Error("'{}' is not a path that starts with /", path);
    }
    return path;
}

Strings paths_of(const YAML::Node& node) {
    Strings paths = node.IsScalar() && is_off(node) ? Strings{} : list_of(node);
    std::ranges::for_each(paths, absolute_path);
    return paths;
}

void read_disk_share(Policy::Disks& disks, const YAML::Node& node) {
    if (text_of(node).ends_with('%')) {
        disks.external_share = parse_percentage(text_of(node));
    } else {
        disks.external_total = parse_size(text_of(node));
    }
}

void read_quotas(Policy::Disks& disks, const YAML::Node& node) {
    if (!node.IsMap() && !node.IsNull()) {
        throw Error("it needs a size for each folder, as in {{/home: 50G, /scratch: 1T}}");
    }
    for (const auto& entry : node) {
        if (!disks.quotas.emplace(absolute_path(text_of(entry.first)), memory_of(entry.second)).second) {
            throw Error("{} is there twice", text_of(entry.first));
        }
    }
}

Bytes login_memory_of(const YAML::Node& node) {
    if (memory_of(node) < Bytes::from_mib(256)) {
        throw Error("'{}' is less than 256M, and too little to log in with", text_of(node));
    }
    return memory_of(node);
}

const std::vector<std::pair<std::string, Profile>>& profiles() {
    static const std::vector<std::pair<std::string, Profile>> names{
        {"public", Profile::public_machine}, {"project", Profile::project}, {"open-project", Profile::open_project}};
    return names;
}

using Node = const YAML::Node&;

} // namespace

std::string normalised(std::string_view word) {
    std::string result = lower(trim(word));
    std::ranges::replace_if(result, [](char c) { return c == '-' || c == ' '; }, '_');
    return result;
}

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
        {"admins", [](Policy& p, Node n) { p.admins = list_of(n); }},
        {"logins.cpu", [](Policy& p, Node n) { p.logins.cpu = is_off(n) ? std::nullopt : std::optional(cores_of(n)); }},
        {"logins.memory",
         [](Policy& p, Node n) {
             p.logins.limit_memory = !is_off(n);
             p.logins.memory = is_off(n) ? std::nullopt : std::optional(login_memory_of(n));
         }},
        {"logins.open_gpus",
         [](Policy& p, Node n) {
             p.logins.open_gpus = n.IsScalar() && lower(text_of(n)) == "all" ? Strings{"all"} : paths_of(n);
         }},
        {"logins.cron", [](Policy& p, Node n) { p.logins.cron = boolean_of(n); }},
        {"logins.hint_after", [](Policy& p, Node n) { p.logins.hint_after = duration_or_off(n, 2s); }},
        {"reboots.window", [](Policy& p, Node n) { p.reboots.window = duration_or_off(n, 2min); }},
        {"disks.project", [](Policy& p, Node n) { p.disks.project = paths_of(n); }},
        {"disks.scratch", [](Policy& p, Node n) { p.disks.scratch = paths_of(n); }},
        {"disks.external_share", [](Policy& p, Node n) { read_disk_share(p.disks, n); }},
        {"disks.quotas", [](Policy& p, Node n) { read_quotas(p.disks, n); }},
        {"cards.cpu", [](Policy& p, Node n) { p.cards.cpu = cores_of(n); }},
        {"cards.yellow_after", [](Policy& p, Node n) { p.cards.yellow_after = duration_or_off(n, 10s); }},
        {"cards.red_after", [](Policy& p, Node n) { p.cards.red_after = duration_or_off(n, 2s); }},
        {"cards.calm_after", [](Policy& p, Node n) { p.cards.calm_after = duration_of(n, 2s, 24h); }},
        {"cards.gpu_reminder", [](Policy& p, Node n) { p.cards.gpu_reminder = duration_or_off(n, 10s); }},
    };
    return table;
}

Profile parse_profile(std::string_view text) {
    return one_of(text, profiles());
}

std::string_view name_of(Profile profile) {
    return std::ranges::find(profiles(), profile, &std::pair<std::string, Profile>::second)->first;
}

} // namespace burro
