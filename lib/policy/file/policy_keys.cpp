#include "policy_keys.hpp"

#include "burro/policy/policy_file.hpp"

#include <algorithm>
#include <filesystem>

namespace burro {
namespace {

void read_external_share(Policy::Memory& memory, const YAML::Node& node) {
    if (!text_of(node).ends_with('%')) {
        memory.external_total = memory_of(node);
        return;
    }
    memory.external_total.reset();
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

std::string absolute_path(const std::string& path) {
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
        disks.external_total.reset();
        disks.external_share = parse_percentage(text_of(node));
    } else {
        disks.external_total = parse_size(text_of(node));
    }
}

Bytes login_memory_of(const YAML::Node& node) {
    if (memory_of(node) < Bytes::from_mib(256)) {
        throw Error("'{}' is less than 256M, and too little to log in with", text_of(node));
    }
    return memory_of(node);
}

/// The folder is written into a file of systemd-tmpfiles, where patterns and specifiers would reach other folders.
std::string expiring_folder(const std::string& text) {
    std::string folder = std::filesystem::path(absolute_path(text) + '/').lexically_normal().parent_path();
    if (folder.find_first_of("*?[]{}%\\\"'") != std::string::npos) {
        throw Error("'{}' must name one folder, with none of *?[]{{}}%\\ or quotes", text);
    }
    const auto top = std::string(split(folder, '/').at(1));
    if (contains({"", "bin", "boot", "dev", "etc", "lib", "lib64", "proc", "root", "run", "sbin", "sys", "usr"}, top) ||
        contains({"/home", "/opt", "/var"}, folder) || (folder + '/').starts_with("/var/lib/") ||
        (folder + '/').starts_with("/var/spool/")) {
        throw Error("{} holds files that must not expire", folder);
    }
    return folder;
}

/// A map such as {/home: 50G}. It replaces what a pool has from the cluster.
template <typename Value>
void read_by_folder(std::map<std::string, Value>& values, const YAML::Node& node, const char* example,
                    std::string (*folder_of)(const std::string&), Value (*value_of)(const YAML::Node&)) {
    if (!node.IsMap() && !node.IsNull()) {
        throw Error("it needs {}", example);
    }
    values.clear();
    for (const auto& entry : node) {
        if (!values.emplace(folder_of(text_of(entry.first)), value_of(entry.second)).second) {
            throw Error("{} is there twice", text_of(entry.first));
        }
    }
}

Seconds expiry_of(const YAML::Node& node) {
    return duration_of(node, std::chrono::days{1}, std::chrono::days{3650});
}

std::string address_of(const YAML::Node& node) {
    std::string address = name_from(text_of(node), ".-:[]");
    const auto colon = address.rfind(':');
    if (colon == std::string::npos || colon == 0 ||
        parse_number<std::uint16_t>(address.substr(colon + 1)).value_or(0) == 0) {
        throw Error("'{}' is not an address and a port, as in 127.0.0.1:9310", address);
    }
    return address;
}

std::string url_of(const YAML::Node& node) {
    std::string url = text_of(node);
    if ((!url.starts_with("http://") && !url.starts_with("https://")) ||
        url.find_first_of(" @?#") != std::string::npos) {
        throw Error("it needs an address such as http://prometheus:9090, with no password or query");
    }
    return url.substr(0, url.find_last_not_of('/') + 1);
}

const std::vector<std::pair<std::string, Profile>>& profiles() {
    static const std::vector<std::pair<std::string, Profile>> names{
        {"public", Profile::public_machine}, {"project", Profile::project}, {"open-project", Profile::open_project}};
    return names;
}

using Node = const YAML::Node&;

} // namespace

const Setters<Policy>& policy_keys() {
    using namespace std::chrono_literals;
    static const Setters<Policy> table{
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
        {"memory.max_per_process", [](Policy& p, Node n) { p.memory.max_per_process = memory_of(n); }},
        {"memory.reclaim", [](Policy& p, Node n) { p.memory.reclaim = boolean_of(n); }},
        {"default_partition", [](Policy& p, Node n) { p.default_partition = name_from(text_of(n), "_-"); }},
        {"queue.max_array", [](Policy& p, Node n) { p.queue.max_array = number_of(n, 1, 4'000'000); }},
        {"queue.max_jobs", [](Policy& p, Node n) { p.queue.max_jobs = number_of(n, 100, 10'000'000); }},
        {"control.port", [](Policy& p, Node n) { p.control.port = number_of(n, 1024, 65535); }},
        {"web.enable", [](Policy& p, Node n) { p.web.enable = boolean_of(n); }},
        {"web.listen", [](Policy& p, Node n) { p.web.listen = address_of(n); }},
        {"metrics.enable", [](Policy& p, Node n) { p.metrics.enable = boolean_of(n); }},
        {"metrics.listen", [](Policy& p, Node n) { p.metrics.listen = address_of(n); }},
        {"metrics.token_file", [](Policy& p, Node n) { p.metrics.token_file = absolute_path(text_of(n)); }},
        {"prometheus.url", [](Policy& p, Node n) { p.prometheus.url = url_of(n); }},
        {"prometheus.token_file", [](Policy& p, Node n) { p.prometheus.token_file = absolute_path(text_of(n)); }},
        {"weighted.member_share", [](Policy& p, Node n) { p.weighted.member_share = member_share_of(n); }},
        {"weighted.max_stretch", [](Policy& p, Node n) { p.weighted.max_stretch = number_of(n, 1, 20); }},
        {"gpu.reclaim_grace", [](Policy& p, Node n) { p.gpu.reclaim_grace = duration_of(n, 0s, 24h); }},
        {"gpu.max_lead", [](Policy& p, Node n) { p.gpu.max_lead = duration_of(n, 0s, 24h * 365); }},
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
        {"disks.quotas",
         [](Policy& p, Node n) {
             read_by_folder(p.disks.quotas, n, "a size for each folder, as in {/home: 50G, /scratch: 1T}",
                            absolute_path, memory_of);
         }},
        {"disks.expire",
         [](Policy& p, Node n) {
             read_by_folder(p.disks.expire, n, "an age for each folder, as in {/scratch: 30d}", expiring_folder,
                            expiry_of);
         }},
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
