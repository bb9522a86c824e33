#include "burro/slurm_config/slurm_files.hpp"

#include "burro/base/error.hpp"
#include "burro/base/hosts.hpp"
#include "burro/policy/gres.hpp"
#include "burro/slurm_config/cluster_design.hpp"
#include "burro/slurm_config/slurm_settings.hpp"

#include <algorithm>
#include <set>

namespace burro::slurm_config {
namespace {

using Path = std::filesystem::path;

constexpr const char* our_settings = "burro.conf";
constexpr const char* earlier_cgroup_settings = "burro-cgroup.conf"; ///< Release 0.1 wrote it.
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

bool includes_our_settings(const ConfFile& conf) {
    return std::ranges::any_of(conf.lines(),
                               [](const ConfLine* line) { return line->include.filename() == our_settings; });
}

bool has_line(const std::string& text, const std::string& line) {
    return std::ranges::count(split(text, '\n'), line, trim) > 0;
}

void check_accounting(const Settings& site) {
    if (!lower(value_of(site, "AccountingStorageType")).ends_with("slurmdbd")) {
        throw Error("slurm-burro needs Slurm's accounting. Put AccountingStorageType=accounting_storage/slurmdbd in "
                    "slurm.conf; `apply` then sets up slurmdbd and its database on this host");
    }
}

/// Ours replace the site's of the same name. The site's others stay.
void adopt_partitions(const ConfFile& conf, const std::vector<Settings>& ours, const NodeTable& nodes,
                      SlurmFiles& files) {
    const auto sites = nodes.partitions_in(conf);
    std::map<std::string, Strings> partitions_by_pool_node;
    for (auto* line : conf.lines()) {
        if (!line->starts_with("PartitionName") || !sites.contains(line->settings.front().value)) {
            continue;
        }
        const std::string& name = line->settings.front().value;
        const Strings& hosts = sites.at(name);
        if (std::ranges::any_of(ours, [&](const Settings& our) { return our.front().value == name; })) {
            const Pool* pool = files.cluster.pool_of_partition(name);
            if (pool != nullptr && !hosts.empty() && hosts != Strings{pool->machine.name}) {
                throw Error(
                    "the site's partition '{}' has other nodes than {}; choose another `partition` in the policy", name,
                    pool->machine.name);
            }
            line->replacement.emplace();
            files.notes.push_back(fmt::format("The policy's partition '{}' replaces the site's of that name.", name));
            continue;
        }
        if (name == files.cluster.default_partition && !files.cluster.only_reports() &&
            !equals_ignoring_case(value_of(line->settings, "Default"), "YES")) {
            Settings settings = line->settings;
            std::erase_if(settings, [](const Setting& setting) { return setting.is("Default"); });
            settings.push_back({"Default", "YES"});
            line->replacement = settings;
        }
        const bool is_closed = contains({"down", "inactive"}, lower(value_of(line->settings, "State")));
        for (const Pool& pool : files.cluster.pools) {
            if (!is_closed && std::ranges::binary_search(hosts, pool.machine.name)) {
                partitions_by_pool_node[pool.machine.name].push_back(name);
            }
        }
    }
    for (const auto& [node, names] : partitions_by_pool_node) {
        files.notes.push_back(
            fmt::format("{} is also in your partition {}. Jobs there pass none of the pool's rules and can "
                        "keep the pool's jobs waiting; take the node out unless you need it.",
                        node, join(names, " and ")));
    }
}

/// Describes the GPUs that only the policy knows of. They are numbered from /dev/nvidia0.
void add_gpus(NodeTable& nodes, const ConfFile& sites, std::string& gres_conf) {
    std::set<std::string> described;
    for (const auto* line : sites.lines()) {
        if (equals_ignoring_case(value_of(line->settings, "Name"), "gpu") ||
            !contains({"", "off"}, lower(value_of(line->settings, "AutoDetect")))) {
            const std::string names = value_of(line->settings, "NodeName");
            std::ranges::move(nodes.names_in(names.empty() ? "ALL" : names), std::inserter(described, described.end()));
        }
    }
    std::map<GpuCounts, Strings> hosts_by_gpus;
    for (const auto& node : nodes.all()) {
        if (!described.contains(node.machine.name)) {
            hosts_by_gpus[node.added_gpus].push_back(node.machine.name);
        }
    }
    for (const auto& [gpus, hosts] : hosts_by_gpus) {
        unsigned first = 0;
        for (const auto& [model, count] : gpus) {
            const auto minors = count == 1 ? std::to_string(first) : fmt::format("[{}-{}]", first, first + count - 1);
            gres_conf =
                with_line(gres_conf, fmt::format("NodeName={} Name=gpu{}{} File=/dev/nvidia{}", compress_hosts(hosts),
                                                 model.empty() ? "" : " Type=", model, minors));
            first += count;
        }
    }
}

/// A configless node gets plugstack.conf, but nothing that it includes.
void add_plugstack(const Path& path, const Host& host, bool is_configless, const Path& folder, FileTexts& texts) {
    const std::string line = "include " + Path(host.spank_config).replace_filename("*.conf").string();
    if (has_line(texts[path], line)) {
        return;
    }
    if (!is_configless &&
        has_line(texts[path], "include " + (folder / our_plugstack).replace_filename("*.conf").string())) {
        texts[folder / our_plugstack] = std::string(banner) + line + '\n';
    } else {
        texts[path] = with_line(texts[path], line);
    }
}

/// They stand in cgroup.conf itself, since a configless node could read no other file by an absolute path.
void add_cgroup_settings(const Cluster& cluster, ConfFile cgroups, FileTexts& texts) {
    for (const auto& setting : cgroups.supersede(cgroup_settings(cluster))) {
        cgroups.append(to_line({setting}));
    }
    merge_into(texts, cgroups.texts());
}

Strings notes_on(const Cluster& cluster, const Policy& policy, const Host& host, NodeTable& nodes) {
    Strings notes;
    if (!host.has_cgroups && !cluster.only_reports()) {
        notes.emplace_back("This host has no cgroups that Slurm can use. Slurm can only poll jobs' memory, and cannot "
                           "keep a job to its own cores and GPUs.");
    }
    if (!host.has_pmix && cluster.is_all_pools()) {
        notes.emplace_back("Slurm cannot load PMIx, so a bare srun will not start Open MPI programs. On Debian, "
                           "install libpmix-dev and apply again.");
    }
    for (const Pool& pool : cluster.pools) {
        const std::string& node = pool.machine.name;
        if (std::ranges::count(nodes.named(node)->changes, "ThreadsPerCore", &Setting::key) > 0) {
            notes.push_back(fmt::format("{} keeps its threads declared as sockets while jobs run there. Apply again "
                                        "when it is idle, and Slurm gets its real sockets and cores.",
                                        node));
        }
        if (pool.policy.memory.enforce && !policy.memory.enforce) {
            notes.push_back(fmt::format("Your Slurm counts memory on every node, so it does on {} too.", node));
        }
        if (parse_gres(value_of(nodes.named(node)->settings, "Gres")).names_a_fraction) {
            notes.push_back(fmt::format(
                "A GPU of {} will belong to one job at a time, so jobs that ask for shard or mps are refused there.",
                node));
        }
        for (const auto& [name, limits] : pool.policy.users) {
            if (!host.uid_of(name)) {
                notes.push_back(fmt::format("There is no user '{}', so that entry under `users` has no effect.", name));
            }
        }
    }
    return notes;
}

} // namespace

std::string spank_config(const Policy& policy, const Host& host) {
    const auto limit = policy.memory.max_per_process;
    return fmt::format("{}optional {}{}\n", banner, host.spank_plugin,
                       limit ? fmt::format(" process_memory={}", limit->count) : "");
}

FileReader site_reader(FileReader read) {
    return [read = std::move(read)](const Path& path) {
        const auto text = path.filename() == our_settings ? std::optional<std::string>("") : read(path);
        return text ? std::optional(without_our_edits(*text)) : std::nullopt;
    };
}

bool has_our_settings(const Path& slurm_conf, const FileReader& read) {
    return includes_our_settings(ConfFile(slurm_conf, read));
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
    for (const char* name : {our_settings, earlier_cgroup_settings, our_plugstack}) {
        texts[folder / name] = "";
    }
    if (includes_our_settings(conf)) {
        texts[folder / our_settings] = banner; // slurmctld would not start without it
    }
    return texts;
}

SlurmFiles design_files(const Policy& policy, const Host& host, const Path& slurm_conf, const FileReader& read) {
    const FileReader read_site = site_reader(read);
    const Path folder = slurm_conf.parent_path();
    ConfFile conf(slurm_conf, read_site);
    const Settings site = conf.globals();
    NodeTable nodes(conf);
    SlurmFiles files{design_cluster(policy, host, conf, ConfFile(slurm_conf, read), nodes),
                     site_files(slurm_conf, read)};
    const Cluster& cluster = files.cluster;
    check_accounting(site);
    nodes.rewrite_lines();

    const Settings globals = conf.supersede(global_settings(cluster, host, site, nodes));
    std::string ours =
        std::string(banner) + (host.qos_suffix.empty() ? "" : std::string(qos_suffix_note)) + to_lines(globals);
    const auto our_partitions = partitions(cluster, host, site);
    for (const auto& line : our_partitions) {
        ours += to_line(line) + '\n';
    }
    adopt_partitions(conf, our_partitions, nodes, files);
    files.is_template = includes_our_settings(conf);
    if (!files.is_template) {
        conf.append(fmt::format("Include {}", our_settings));
    }
    merge_into(files.texts, conf.texts());
    files.texts[folder / our_settings] = ours;

    if (host.has_cgroups && !cluster.only_reports()) {
        add_cgroup_settings(cluster, ConfFile(folder / "cgroup.conf", read_site), files.texts);
    }
    files.is_configless = EffectiveSettings(site, host.slurm).lists("SlurmctldParameters", "enable_configless");
    add_plugstack(plugstack_path(folder, site), host, files.is_configless, folder, files.texts);
    add_gpus(nodes, ConfFile(folder / "gres.conf", read_site), files.texts[folder / "gres.conf"]);
    std::ranges::move(notes_on(cluster, policy, host, nodes), std::back_inserter(files.notes));
    return files;
}

} // namespace burro::slurm_config
