#include "plan.hpp"

#include "burro/build_info.hpp"
#include "burro/ipc/paths.hpp"
#include "burro/ipc/published.hpp"
#include "burro/policy/snapshot.hpp"
#include "burro/report/report.hpp"
#include "burro/slurm/associations.hpp"
#include "burro/slurm/nodes.hpp"
#include "burro/slurm/plugin_file.hpp"
#include "burro/slurm/queue.hpp"
#include "burro/slurm_config/cluster_design.hpp"
#include "burro/slurm_config/conflicts.hpp"
#include "burro/slurm_config/edits.hpp"
#include "burro/slurm_config/slurm_files.hpp"
#include "machine_plan.hpp"
#include "obstacles.hpp"
#include "plan_accounts.hpp"
#include "plan_outside.hpp"
#include "this_host.hpp"

#include <algorithm>
#include <array>
#include <set>

namespace burro {
namespace {

const Strings services{"burrod-control", "burrod-node", "burrod-web"};
const Path control_user_file = "/etc/systemd/system/burrod-control.service.d/slurm-user.conf";
/// On a host that is no controller: what its slurmd was last started with.
Path slurmd_record() {
    return paths::state_dir() / "slurmd-files";
}

/// Where Slurm's daemons were when ours last started. libslurm reads slurm.conf only once.
Path address_record() {
    return paths::state_dir() / "slurm-addresses";
}

/// For the admin's eyes. Lines in files and descriptions in slurmdbd carry their own marks.
Path inventory_file() {
    return paths::state_dir() / "inventory";
}

void add_changed_files(Plan& plan, const slurm_config::FileTexts& texts) {
    for (const auto& [path, text] : texts) {
        if (auto before = read_file(path).value_or(""); before != text) {
            plan.files.push_back({path, std::move(before), text});
        }
    }
}

/// Fills in the file changes, the reload that they need and the harm that they would do.
void plan_files(Plan& plan, const Path& slurm_conf, const slurm_config::FileTexts& texts, const People& people,
                slurm_config::Reload least = slurm_config::Reload::none) {
    add_changed_files(plan, texts);
    const slurm_config::ConfFile before(slurm_conf, read_from_disk);
    const slurm_config::ConfFile after(slurm_conf, slurm_config::reader_of(texts));
    plan.reload = std::max(least, slurm_config::reload_needed(before, after));
    const bool slurmd_files_change = std::ranges::any_of(plan.files, [](const FileChange& file) {
        return file.path.filename().string().ends_with("cgroup.conf") || file.path.filename() == "gres.conf";
    });
    if (slurmd_files_change || std::filesystem::exists(paths::unfinished_apply())) {
        plan.reload = slurm_config::Reload::restart;
    }
    if (plan.reload != slurm_config::Reload::none) {
        plan.obstacles = obstacles_to(before, after, people);
        plan.conflicts =
            slurm_config::conflicts({slurm_conf, slurm_config::site_reader(read_from_disk)}, before, after);
    }
}

std::string inventory(const slurm_config::FileTexts& ours, const slurm_config::FileTexts& site,
                      const slurm_config::QosAndAccounts& entities) {
    std::set<std::string> lines;
    for (const auto& [path, text] : ours) {
        const auto original = site.find(path);
        const std::string before = original == site.end() ? "" : original->second;
        if (text != before) {
            lines.insert((before.empty() ? "file " : "lines-in ") + path.string());
        }
    }
    for (const auto& entity : entities) {
        lines.insert((entity.kind == slurm_config::QosOrAccount::Kind::qos ? "qos " : "account ") + entity.name);
    }
    return "# What slurm-burro added, and `burroctl revert` takes away.\n" + join({lines.begin(), lines.end()}, "\n") +
           '\n';
}

/// The guard would take such a plugin out again at the restart.
void check_plugin(slurm::Plugin plugin, const slurm_config::Settings& site) {
    if (const auto why = slurm::why_unloadable(plugin, slurm_config::value_of(site, "PluginDir")); !why.empty()) {
        throw Error("{}. Install a slurm-burro that was built for this Slurm", why);
    }
}

void plan_services(const Cluster& cluster, Plan& plan) {
    const bool serves_web = cluster.policy.web.enable || cluster.policy.metrics.enable;
    const std::array is_wanted{cluster.here.is_controller || cluster.pool_on(cluster.here.node) != nullptr,
                               !cluster.here.node.empty() || serves_web, serves_web};
    for (std::size_t i = 0; i < services.size(); ++i) {
        if (is_wanted[i] != is_active(services[i])) {
            (is_wanted[i] ? plan.start_services : plan.stop_services).push_back(services[i]);
        }
    }
}

void plan_addresses(const slurm_config::Settings& site, slurm_config::FileTexts& texts, Plan& plan) {
    std::string& addresses = texts[address_record()];
    for (const auto& setting : site) {
        for (const char* key : {"SlurmctldHost", "SlurmctldAddr", "SlurmctldPort", "ControlMachine", "ControlAddr",
                                "BackupController", "BackupAddr", "AccountingStorageHost",
                                "AccountingStorageBackupHost", "AccountingStoragePort", "AuthInfo"}) {
            addresses += setting.is(key) ? slurm_config::to_line({setting}) + '\n' : "";
        }
    }
    if (read_file(address_record()).value_or(addresses) != addresses) {
        Strings ours = services;
        ours.emplace_back(machine_service);
        std::ranges::copy_if(ours, std::back_inserter(plan.restart_services), [&](const std::string& service) {
            return is_active(service) && !contains(plan.stop_services, service);
        });
    }
}

/// Our units do not get the admin's SLURM_CONF in any other way.
Path environment_file() {
    return paths::state_dir() / "environment";
}

/// What every host of the cluster gets, beside Slurm's files and accounts.
void plan_host(const Cluster& cluster, const slurm_config::Settings& site, slurm_config::FileTexts& texts, Plan& plan) {
    texts[control_user_file] =
        cluster.slurm_user == "slurm" ? "" : fmt::format("[Service]\nUser={}\n", cluster.slurm_user);
    const Path slurm_conf = required_slurm_conf();
    texts[environment_file()] = slurm_conf == build_info::slurm_conf || std::getenv("SLURM_CONF") == nullptr
                                    ? ""
                                    : fmt::format("SLURM_CONF={}\n", slurm_conf.string());
    texts[paths::spank_config()] = slurm_config::spank_config(cluster.policy, inspect_host());
    const Pool rules = cluster.rules_of_this_host();
    plan_machine(&rules, texts, plan);
    plan_services(cluster, plan);
    plan_addresses(site, texts, plan);
}

/// Slurm's files are the controller's to write, and reach other hosts as the site distributes them.
Plan plan_other_host(const Cluster& cluster, const Path& slurm_conf, const slurm_config::Settings& site,
                     const slurm_config::FileTexts& designed) {
    if (!slurm_config::has_our_settings(slurm_conf, read_from_disk)) {
        throw Error("apply the policy on the controller, {}, first, and bring its {} to this host", cluster.controller,
                    slurm_conf.parent_path().string());
    }
    Plan plan{.is_controller = false, .node = cluster.here.node};
    slurm_config::FileTexts texts;
    std::string slurm_files;
    for (const auto& entry : designed) {
        slurm_files += texts[entry.first] = read_file(entry.first).value_or("");
    }
    plan_host(cluster, site, texts, plan);
    texts[paths::cluster_snapshot()] = encode_snapshot(cluster);
    texts[slurmd_record()] = cluster.only_reports() || cluster.here.node.empty()
                                 ? ""
                                 : fmt::format("{:x}\n", std::hash<std::string>{}(slurm_files));
    add_changed_files(plan, texts);
    if (std::ranges::count(plan.files, slurmd_record(), &FileChange::path) > 0 ||
        std::filesystem::exists(paths::unfinished_apply())) {
        plan.reload = slurm_config::Reload::restart;
    }
    return plan;
}

/// slurm.conf may have been edited without a restart, and a GPU that it has lost would still be given out.
bool controller_has_other_nodes(const Cluster& cluster) {
    return is_active("slurmctld") && std::ranges::any_of(slurm::load_nodes(), [&](const slurm::Node& node) {
               const Pool* pool = cluster.pool_on(node.name);
               return pool != nullptr &&
                      (node.size.gpus != total(pool->machine.gpus) || node.size.memory != pool->machine.memory);
           });
}

slurm_config::SlurmFiles design(const Path& policy_file, const Path& slurm_conf, const slurm_config::Settings& site) {
    const Policy policy = read_policy(policy_file);
    const Path ours = Path(slurm_conf).replace_filename("burro.conf");
    const std::string name = lower(slurm_config::value_of(site, "ClusterName"));
    slurm_config::Host host = inspect_host();
    if (read_file(ours).value_or("").find(slurm_config::qos_suffix_note) != std::string::npos) {
        host.qos_suffix = '-' + name;
    }
    auto files = slurm_config::design_files(policy, host, slurm_conf, read_from_disk);
    if (host.qos_suffix.empty() && files.cluster.here.is_controller && files.cluster.needs_accounts() &&
        !plan_bootstrap(slurm_conf, site, false) && another_cluster_has_our_names(files.cluster, name)) {
        host.qos_suffix = '-' + name;
        files = slurm_config::design_files(policy, host, slurm_conf, read_from_disk);
    }
    if (files.is_configless) {
        files.texts[ours] += as_comments(read_policy_text(policy_file));
    }
    return files;
}

slurm_config::Settings site_settings(const Path& slurm_conf) {
    return slurm_config::ConfFile(slurm_conf, slurm_config::site_reader(read_from_disk)).globals();
}

void note_distribution(const slurm_config::SlurmFiles& files, const Path& slurm_conf, Plan& plan) {
    const std::string head = lower(read_file(slurm_conf).value_or("").substr(0, 1000));
    const auto says = [&](const char* words) { return head.find(words) != std::string::npos; };
    if (std::ranges::count(plan.files, slurm_conf, &FileChange::path) > 0 &&
        std::ranges::any_of(std::array{"do not modify", "do not edit", "managed by", "ansible", "puppet"}, says)) {
        plan.notes.emplace_back("slurm.conf looks as if a template writes it. `burroctl lines` prints what to put in "
                                "that, and your files are then left alone.");
    }
    if (!plan.files.empty() && files.cluster.node_count > (plan.node.empty() ? 0U : 1U)) {
        plan.notes.push_back(
            fmt::format("Afterwards, {}run `burroctl apply` on each of the other nodes and login hosts.",
                        files.is_configless ? "" : fmt::format("copy {} and ", slurm_conf.parent_path().string())));
    }
}

} // namespace

std::vector<Strings> Plan::sacctmgr_calls() const {
    std::vector<Strings> calls;
    for (const auto* changes : {&accounting, &gpu_limits}) {
        for (const auto& change : *changes) {
            calls.push_back(slurm_config::sacctmgr_words(change, cluster));
        }
    }
    calls.insert(calls.end(), removals.begin(), removals.end());
    return calls;
}

std::string lines_for_templates(const Path& policy_file) {
    const Path slurm_conf = required_slurm_conf();
    return slurm_config::template_changes(design(policy_file, slurm_conf, site_settings(slurm_conf)).texts);
}

Plan plan_apply(const Path& policy_file) {
    const Path slurm_conf = required_slurm_conf();
    const auto site = site_settings(slurm_conf);
    auto files = design(policy_file, slurm_conf, site);
    const Cluster& cluster = files.cluster;
    auto& texts = files.texts;
    if (!cluster.here.is_controller) {
        return plan_other_host(cluster, slurm_conf, site, texts);
    }
    if (const auto changes = files.is_template ? slurm_config::template_changes(texts) : ""; !changes.empty()) {
        throw Error(
            "slurm.conf includes burro.conf itself, so your files are left alone. They need these changes first:\n{}",
            trim(changes));
    }

    if (!cluster.only_reports()) {
        check_plugin(slurm::Plugin::job_submit, site);
    }
    check_plugin(slurm::Plugin::spank, site);
    Plan plan{.needs_burrod = true,
              .node = cluster.here.node,
              .cluster = lower(slurm_config::value_of(site, "ClusterName")),
              .notes = files.notes};
    plan.bootstrap = plan_bootstrap(slurm_conf, site, !plan.node.empty());
    const People people = plan.bootstrap ? People{} : slurm::load_people(slurm::Database());
    const auto entities = plan_accounts(cluster, people, plan);
    const std::string edits = slurm_config::encode_edits(texts);
    plan_host(cluster, site, texts, plan);
    auto site_texts = slurm_config::site_files(slurm_conf, read_from_disk);
    site_texts.merge(files_without_login_limits());
    texts[inventory_file()] = inventory(texts, site_texts, entities);
    texts[paths::edits_record()] = edits;
    texts[paths::cluster_snapshot()] = encode_snapshot(cluster);
    plan_files(plan, slurm_conf, texts, people,
               !plan.bootstrap && controller_has_other_nodes(cluster) ? slurm_config::Reload::restart
                                                                      : slurm_config::Reload::none);
    if (!plan.files.empty()) {
        plan.has_pools = !cluster.pools.empty();
        plan.outside = plan_outside(plan, cluster, slurm_conf, texts, people);
        if (const auto applied = cluster_for_reports(); applied && is_active("slurmctld")) {
            std::ranges::move(slurm_config::stranded_by_limits(*applied, cluster, slurm::load_queue(*applied), now()),
                              std::back_inserter(plan.obstacles));
        }
        // That is what sends the files to the nodes.
        plan.is_configless = files.is_configless;
        if (files.is_configless) {
            plan.reload = std::max(plan.reload, slurm_config::Reload::reconfigure);
        }
    }
    note_distribution(files, slurm_conf, plan);
    return plan;
}

Plan plan_revert() {
    const Path slurm_conf = required_slurm_conf();
    const slurm_config::ConfFile conf(slurm_conf, read_from_disk);
    const Cluster::ThisHost here = slurm_config::place_of(inspect_host(), conf);
    Plan plan{.is_controller = here.is_controller,
              .cluster = lower(slurm_config::value_of(conf.globals(), "ClusterName"))};
    auto texts = here.is_controller ? slurm_config::site_files(slurm_conf, read_from_disk) : slurm_config::FileTexts{};
    for (const Path& path :
         {control_user_file, inventory_file(), slurmd_record(), address_record(), paths::cluster_snapshot(),
          paths::roster_snapshot(), paths::spank_config(), paths::edits_record(), environment_file()}) {
        texts[path] = "";
    }
    plan_machine(nullptr, texts, plan);
    std::ranges::copy_if(services, std::back_inserter(plan.stop_services), is_active);
    if (!here.is_controller) {
        add_changed_files(plan, texts);
        plan.reload =
            std::filesystem::exists(slurmd_record()) ? slurm_config::Reload::restart : slurm_config::Reload::none;
        return plan;
    }
    const People people = slurm::load_people(slurm::Database());
    plan_files(plan, slurm_conf, texts, people);

    plan_removal_of_accounts(people, plan);
    return plan;
}

} // namespace burro
