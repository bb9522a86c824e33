#include "burro/slurm_config/slurm_files.hpp"

#include "burro/base/error.hpp"
#include "burro/base/hosts.hpp"
#include "burro/slurm_config/cluster_design.hpp"
#include "burro/slurm_config/slurm_settings.hpp"

#include <algorithm>

namespace burro::slurm_config {
namespace {

using Path = std::filesystem::path;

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

void check_accounting(const Settings& site) {
    if (!lower(value_of(site, "AccountingStorageType")).ends_with("slurmdbd")) {
        throw Error("the rules need Slurm's accounting. Put AccountingStorageType=accounting_storage/slurmdbd in "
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
        if (name == files.cluster.default_partition &&
            !equals_ignoring_case(value_of(line->settings, "Default"), "YES")) {
            Settings settings = line->settings;
            std::erase_if(settings, [](const Setting& setting) { return setting.is("Default"); });
            settings.push_back({"Default", "YES"});
            line->replacement = settings;
        }
        for (const Pool& pool : files.cluster.pools) {
            if (std::ranges::binary_search(hosts, pool.machine.name)) {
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
void add_gpus(NodeTable& nodes, std::string& gres_conf) {
    std::map<GpuCounts, Strings> hosts_by_gpus;
    for (const auto& node : nodes.all()) {
        hosts_by_gpus[node.added_gpus].push_back(node.machine.name);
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

void add_plugstack(const Path& path, const Host& host, const Path& folder, FileTexts& texts) {
    const std::string line = "include " + Path(host.spank_config).replace_filename("*.conf").string();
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

std::string spank_config(const Policy& policy, const Host& host) {
    const auto limit = policy.memory.max_per_process;
    return fmt::format("{}optional {}{}\n", banner, host.spank_plugin,
                       limit ? fmt::format(" process_memory={}", limit->count) : "");
}

FileReader site_reader(FileReader read) {
    return [read = std::move(read)](const Path& path) {
        const auto text = read(path);
        return text ? std::optional(without_our_edits(*text)) : std::nullopt;
    };
}

bool has_our_settings(const Path& slurm_conf, const FileReader& read) {
    return std::ranges::count(ConfFile(slurm_conf, read).lines(), Path(our_settings), &ConfLine::include) > 0;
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
    NodeTable nodes(conf);
    SlurmFiles files{design_cluster(policy, host, conf, ConfFile(slurm_conf, read), nodes),
                     site_files(slurm_conf, read)};
    const Cluster& cluster = files.cluster;
    check_accounting(site);
    nodes.rewrite_lines();

    const Settings globals = conf.supersede(global_settings(cluster, host, site, nodes));
    std::string& ours = files.texts[folder / our_settings] = std::string(banner) + to_lines(globals);
    const auto our_partitions = partitions(cluster, host, site);
    for (const auto& line : our_partitions) {
        ours += to_line(line) + '\n';
    }
    adopt_partitions(conf, our_partitions, nodes, files);
    conf.append(fmt::format("Include {}", our_settings));
    merge_into(files.texts, conf.texts());

    if (host.has_cgroups) {
        ConfFile cgroups(folder / "cgroup.conf", read_site);
        files.texts[folder / our_cgroup_settings] =
            std::string(banner) + to_lines(cgroups.supersede(cgroup_settings(cluster)));
        cgroups.append(fmt::format("Include {}", (folder / our_cgroup_settings).string()));
        merge_into(files.texts, cgroups.texts());
    } else {
        files.notes.emplace_back("This host has no cgroups. Slurm can only poll jobs' memory, and cannot keep a job "
                                 "to its own cores and GPUs.");
    }
    add_plugstack(plugstack_path(folder, site), host, folder, files.texts);

    add_gpus(nodes, files.texts[folder / "gres.conf"]);
    if (!host.has_pmix && cluster.is_all_pools()) {
        files.notes.emplace_back("Slurm cannot load PMIx, so a bare srun will not start Open MPI programs. "
                                 "On Debian, install libpmix-dev and apply again.");
    }
    for (const Pool& pool : cluster.pools) {
        if (std::ranges::count(nodes.named(pool.machine.name)->changes, "ThreadsPerCore", &Setting::key) > 0) {
            files.notes.push_back(
                fmt::format("{} keeps its threads declared as sockets while jobs run there. Apply again when "
                            "it is idle, and Slurm gets its real sockets and cores.",
                            pool.machine.name));
        }
        if (pool.policy.memory.enforce && !policy.memory.enforce) {
            files.notes.push_back(
                fmt::format("Your Slurm counts memory on every node, so it does on {} too.", pool.machine.name));
        }
    }
    return files;
}

} // namespace burro::slurm_config
