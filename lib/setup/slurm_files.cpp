#include "burro/setup/slurm_files.hpp"

#include "burro/base/error.hpp"
#include "burro/setup/slurm_settings.hpp"

#include <algorithm>

namespace burro::setup {
namespace {

using Path = std::filesystem::path;

constexpr std::string_view banner =
    "# `burroctl apply` writes this file from the policy, and will overwrite changes.\n";
constexpr const char* our_settings = "burro.conf";
constexpr const char* our_cgroup_settings = "burro-cgroup.conf";
constexpr const char* our_plugstack = "plugstack.conf.d/burro.conf";

Path plugstack_path(const Path& folder, const Settings& site) {
    const auto chosen = value_of(site, "PlugStackConfig");
    return folder / (chosen.empty() ? "plugstack.conf" : chosen);
}

std::string to_lines(const Settings& settings) {
    std::string text;
    for (const auto& setting : settings) {
        text += to_line({setting}) + '\n';
    }
    return text;
}

void merge_into(FileTexts& texts, const FileTexts& more) {
    for (const auto& [path, text] : more) {
        texts[path] = text;
    }
}

void check_fits(const Pool& pool, const Settings& site) {
    if (!lower(value_of(site, "AccountingStorageType")).ends_with("slurmdbd")) {
        throw Error("the rules need Slurm's accounting: set up slurmdbd, and put "
                    "AccountingStorageType=accounting_storage/slurmdbd in slurm.conf");
    }
    const auto per_cpu = pool.default_memory_per_cpu();
    if (per_cpu && per_cpu->mib() == 0) {
        throw Error(
            "slurm.conf gives {} only {} of memory; give the right size as `memory` under 'node:' in the policy",
            pool.machine.name, slurm_size(pool.machine.memory));
    }
    const Bytes limit = pool.memory_limit(pool.has_external_users() ? UserClass::external : UserClass::member);
    if (per_cpu && *per_cpu > limit) {
        throw Error("the default memory of one CPU, {}, is more than the {} that a job may have", slurm_size(*per_cpu),
                    slurm_size(limit));
    }
}

/// Ours replace the site's of the same name. The site's others stay.
void adopt_partitions(const ConfFile& conf, const std::vector<Settings>& ours, const Host& host, SlurmFiles& files) {
    std::string default_nodes;
    for (auto* line : conf.lines()) {
        if (line->settings.empty() || !line->settings.front().is("PartitionName")) {
            continue;
        }
        const std::string& name = line->settings.front().value;
        const std::string listed = value_of(line->settings, "Nodes");
        const std::string nodes = listed.empty() ? default_nodes : listed;
        const Strings hosts = host.expand_hosts(nodes);
        const bool everywhere = equals_ignoring_case(nodes, "ALL");
        if (equals_ignoring_case(name, "DEFAULT")) {
            default_nodes = nodes;
        } else if (std::ranges::any_of(ours, [&](const Settings& our) { return our.front().value == name; })) {
            if (!everywhere && hosts != Strings{files.pool.machine.name}) {
                throw Error(
                    "the site's partition '{}' has other nodes than {}; choose another `partition` in the policy", name,
                    files.pool.machine.name);
            }
            line->replacement.emplace();
            files.notes.push_back(fmt::format("The pool's partition '{}' replaces the site's of that name.", name));
        } else if (everywhere || contains(hosts, files.pool.machine.name)) {
            files.notes.push_back(
                fmt::format("The partition '{}' also has {}. Its jobs pass none of the pool's rules and "
                            "can keep the pool's jobs waiting; remove it unless you need it.",
                            name, files.pool.machine.name));
        }
    }
}

void add_plugstack(const Path& path, const Host& host, const Path& folder, FileTexts& texts) {
    const std::string line = "optional " + host.spank_plugin;
    const auto lines = split(texts[path], '\n');
    const bool reads_folder = std::ranges::any_of(lines, [&](std::string_view each) {
        return trim(each) == "include " + (folder / our_plugstack).replace_filename("*.conf").string();
    });
    if (reads_folder) {
        texts[folder / our_plugstack] = std::string(banner) + line + '\n';
    } else {
        texts[path] = with_line(texts[path], line);
    }
}

} // namespace

FileReader site_reader(FileReader read) {
    return [read = std::move(read)](const Path& path) {
        const auto text = read(path);
        return text ? std::optional(without_our_edits(*text)) : std::nullopt;
    };
}

FileTexts site_files(const Path& slurm_conf, const FileReader& read) {
    const FileReader read_site = site_reader(read);
    const Path folder = slurm_conf.parent_path();
    const ConfFile conf(slurm_conf, read_site);
    FileTexts texts = conf.texts();
    merge_into(texts, ConfFile(folder / "cgroup.conf", read_site).texts());
    for (const Path& path : {plugstack_path(folder, conf.globals()), folder / "gres.conf"}) {
        texts[path] = read_site(path).value_or("");
    }
    for (const char* name : {our_settings, our_cgroup_settings, our_plugstack}) {
        texts[folder / name] = "";
    }
    return texts;
}

SlurmFiles design_files(const Policy& policy, const Host& host, const Path& slurm_conf, const FileReader& read) {
    const FileReader read_site = site_reader(read);
    const Path folder = slurm_conf.parent_path();
    ConfFile conf(slurm_conf, read_site);
    const Settings site = conf.globals();
    ConfiguredNode node = find_node(conf, host, policy.node.name);
    SlurmFiles files{{policy, adapt_node(node, policy)}, site_files(slurm_conf, read)};
    const Pool& pool = files.pool;
    check_fits(pool, site);

    const Settings globals = conf.supersede(global_settings(pool, host, site, node.alone_in_cluster));
    std::string& ours = files.texts[folder / our_settings] = std::string(banner) + to_lines(globals);
    const auto our_partitions = partitions(pool, host);
    for (const auto& line : our_partitions) {
        ours += to_line(line) + '\n';
    }
    adopt_partitions(conf, our_partitions, host, files);
    conf.append(fmt::format("Include {}", our_settings));
    merge_into(files.texts, conf.texts());

    if (host.has_cgroups) {
        ConfFile cgroups(folder / "cgroup.conf", read_site);
        files.texts[folder / our_cgroup_settings] =
            std::string(banner) + to_lines(cgroups.supersede(cgroup_settings(pool)));
        cgroups.append(fmt::format("Include {}", (folder / our_cgroup_settings).string()));
        merge_into(files.texts, cgroups.texts());
    } else {
        files.notes.emplace_back("This host has no cgroups. Slurm can only poll jobs' memory, and cannot keep a job "
                                 "to its own cores and GPUs.");
    }
    add_plugstack(plugstack_path(folder, site), host, folder, files.texts);

    if (auto& gres = files.texts[folder / "gres.conf"]; node.machine.gpus != pool.machine.gpus) {
        const auto last = total(pool.machine.gpus) - 1;
        gres = with_line(gres, fmt::format("NodeName={} Name=gpu File=/dev/nvidia{}", pool.machine.name,
                                           last == 0 ? "0" : fmt::format("[0-{}]", last)));
    }
    if (!host.has_pmix) {
        files.notes.emplace_back("Slurm cannot load PMIx, so a bare srun will not start Open MPI programs. "
                                 "On Debian, install libpmix-dev and apply again.");
    }
    if (!node.alone_in_cluster) {
        Strings keys;
        std::ranges::transform(globals, std::back_inserter(keys), &Setting::key);
        files.notes.push_back(
            fmt::format("These settings reach every node and partition of the cluster: {}.", join(keys, ", ")));
    }
    return files;
}

} // namespace burro::setup
