#include "key_values.hpp"

#include "burro/policy/gres.hpp"
#include "burro/policy/policy_file.hpp"
#include "key_reader.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <ctime>
#include <filesystem>

namespace burro {
namespace {

const std::vector<std::pair<std::string, Profile>>& profiles() {
    static const std::vector<std::pair<std::string, Profile>> names{{"public", Profile::public_machine},
                                                                    {"project", Profile::project},
                                                                    {"open-project", Profile::open_project},
                                                                    {"reports", Profile::reports}};
    return names;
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
std::map<std::string, Value> by_folder(const YAML::Node& node, const char* example,
                                       std::string (*folder_of)(const std::string&),
                                       Value (*value_of)(const YAML::Node&)) {
    if (!node.IsMap() && !node.IsNull()) {
        throw Error("it needs {}", example);
    }
    std::map<std::string, Value> values;
    for (const auto& entry : node) {
        if (!values.emplace(folder_of(text_of(entry.first)), value_of(entry.second)).second) {
            throw Error("{} is there twice", text_of(entry.first));
        }
    }
    return values;
}

Seconds expiry_of(const YAML::Node& node) {
    return duration_of(node, std::chrono::days{1}, std::chrono::days{3650});
}

} // namespace

double share_of(const YAML::Node& node, std::optional<Bytes>& size) {
    const std::string text = text_of(node);
    size = text.ends_with('%') ? std::nullopt : std::optional(parse_size(text));
    return size ? 0 : parse_percentage(text);
}

double memory_share_of(const YAML::Node& node, std::optional<Bytes>& size) {
    const double share = share_of(node, size);
    if (size) {
        size = memory_of(node);
    } else if (share == 0) {
        throw Error("with 0% no external job could run; `profile: project` keeps external users out");
    }
    return share;
}

double member_share_of(const YAML::Node& node) {
    const double share = parse_percentage(text_of(node));
    if (share < 0.5 || share > 0.99) {
        throw Error("'{}' is not from 50% to 99%", text_of(node));
    }
    return share;
}

Strings domains_of(const YAML::Node& node) {
    Strings domains;
    for (const auto& domain : list_of(node)) {
        domains.push_back(name_from(lower(domain), ".-"));
    }
    return domains;
}

bool is_off(const YAML::Node& node) {
    return contains({"off", "none", "never", "no", "false"}, lower(text_of(node)));
}

std::optional<Seconds> duration_or_off(const YAML::Node& node, Seconds least) {
    return is_off(node) ? std::nullopt : std::optional(duration_of(node, least, std::chrono::days{7}));
}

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

std::optional<Bytes> login_memory_of(const YAML::Node& node, bool& is_limited) {
    is_limited = !is_off(node);
    if (is_limited && memory_of(node) < Bytes::from_mib(256)) {
        throw Error("'{}' is less than 256M, and too little to log in with", text_of(node));
    }
    return is_limited ? std::optional(memory_of(node)) : std::nullopt;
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

Strings names_of(const YAML::Node& node, std::string_view others) {
    Strings names = list_of(node);
    for (auto& name : names) {
        name = name_from(name, others);
    }
    return names;
}

GpuCounts gpu_counts_of(const YAML::Node& node) {
    GpuCounts gpus;
    for (const auto& item : names_of(node, "._-:")) {
        const auto listed = parse_gres(item.starts_with("gpu:") ? item : "gpu:" + item).gpus;
        if (listed.empty() || total(listed) > 64) {
            throw Error("'{}' is not from 1 to 64 GPUs, as in 2, a100 or a100:2", item);
        }
        gpus[listed.begin()->first] += listed.begin()->second;
    }
    return gpus;
}

std::map<std::string, Bytes> quotas_of(const YAML::Node& node) {
    return by_folder(node, "a size for each folder, as in {/home: 50G, /scratch: 1T}", absolute_path, memory_of);
}

std::map<std::string, Seconds> expiries_of(const YAML::Node& node) {
    return by_folder(node, "an age for each folder, as in {/scratch: 30d}", expiring_folder, expiry_of);
}

Timestamp end_of_day(const YAML::Node& node) {
    const std::string text = text_of(node);
    std::tm day{.tm_isdst = -1};
    const char* end = ::strptime(text.c_str(), "%Y-%m-%d", &day);
    const std::chrono::year_month_day date(std::chrono::year{day.tm_year + 1900},
                                           std::chrono::month(static_cast<unsigned>(day.tm_mon + 1)),
                                           std::chrono::day(static_cast<unsigned>(day.tm_mday)));
    if (end == nullptr || *end != '\0' || !date.ok() || day.tm_year < 100) {
        throw Error("'{}' is not a date, as in 2027-03-31", text);
    }
    ++day.tm_mday;
    return Timestamp{Seconds{std::mktime(&day)}};
}

std::map<std::string, PersonalLimits> exceptions_of(const YAML::Node& node) {
    std::map<std::string, PersonalLimits> users;
    for_each_entry(node, [&](const YAML::Node& name, const YAML::Node& keys) {
        const auto [entry, is_new] = users.try_emplace(text_of(name));
        if (!is_new) {
            throw Error("the user '{}' is there twice", entry->first);
        }
        KeyReader(entry->second).read(keys);
    });
    return users;
}

Strings open_gpus_of(const YAML::Node& node) {
    return node.IsScalar() && lower(text_of(node)) == "all" ? Strings{"all"} : paths_of(node);
}

Profile parse_profile(std::string_view text) {
    return one_of(text, profiles());
}

std::string_view name_of(Profile profile) {
    return std::ranges::find(profiles(), profile, &std::pair<std::string, Profile>::second)->first;
}

} // namespace burro
