#include "plan.hpp"

#include "burro/ipc/paths.hpp"
#include "burro/ipc/published.hpp"
#include "burro/policy/policy_file.hpp"
#include "burro/policy/snapshot.hpp"
#include "burro/slurm/associations.hpp"
#include "burro/slurm/plugin_file.hpp"
#include "burro/slurm_config/cluster_design.hpp"
#include "burro/slurm_config/conflicts.hpp"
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
void plan_files(Plan& plan, const Path& slurm_conf, const slurm_config::FileTexts& texts, const People& people) {
    add_changed_files(plan, texts);
    const slurm_config::ConfFile before(slurm_conf, read_from_disk);
    const slurm_config::ConfFile after(slurm_conf, slurm_config::reader_of(texts));
    plan.reload = slurm_config::reload_needed(before, after);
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

/// What every host of the cluster gets, beside Slurm's files and accounts.
void plan_host(const Cluster& cluster, const slurm_config::Settings& site, slurm_config::FileTexts& texts, Plan& plan) {
    texts[control_user_file] =
        cluster.slurm_user == "slurm" ? "" : fmt::format("[Service]\nUser={}\n", cluster.slurm_user);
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
    texts[slurmd_record()] =
        cluster.here.node.empty() ? "" : fmt::format("{:x}\n", std::hash<std::string>{}(slurm_files));
    add_changed_files(plan, texts);
    if (std::ranges::count(plan.files, slurmd_record(), &FileChange::path) > 0 ||
        std::filesystem::exists(paths::unfinished_apply())) {
        plan.reload = slurm_config::Reload::restart;
    }
    return plan;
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

Policy read_policy(const Path& policy_file) {
    const auto text = read_file(policy_file, policy_size_limit);
    if (!text) {
        throw Error("there is no {}; `burroctl init` writes one", policy_file.string());
    }
    return parse_policy(*text, policy_file);
}

Plan plan_apply(const Path& policy_file) {
    const Policy policy = read_policy(policy_file);
    const Path slurm_conf = required_slurm_conf();
    auto [cluster, texts, notes] = slurm_config::design_files(policy, inspect_host(), slurm_conf, read_from_disk);
    const auto site = slurm_config::ConfFile(slurm_conf, slurm_config::site_reader(read_from_disk)).globals();
    if (!cluster.here.is_controller) {
        return plan_other_host(cluster, slurm_conf, site, texts);
    }
    check_plugin(slurm::Plugin::job_submit, site);
    check_plugin(slurm::Plugin::spank, site);

    Plan plan{.needs_burrod = true,
              .node = cluster.here.node,
              .cluster = lower(slurm_config::value_of(site, "ClusterName")),
              .notes = notes};
    plan.bootstrap = plan_bootstrap(slurm_conf, site, !plan.node.empty());
    const People people = plan.bootstrap ? People{} : slurm::load_people(slurm::Database());
    const auto entities = plan_accounts(cluster, people, plan);

    plan_host(cluster, site, texts, plan);
    auto site_texts = slurm_config::site_files(slurm_conf, read_from_disk);
    site_texts.merge(files_without_login_limits());
    texts[inventory_file()] = inventory(texts, site_texts, entities);
    texts[paths::cluster_snapshot()] = encode_snapshot(cluster);
    plan_files(plan, slurm_conf, texts, people);
    if (!plan.files.empty()) {
        plan.outside = plan_outside(plan, cluster, slurm_conf, texts, people);
    }
    if (!plan.files.empty() && cluster.node_count > (cluster.here.node.empty() ? 0U : 1U)) {
        plan.notes.push_back(fmt::format(
            "Afterwards, bring {} to the other nodes and the login hosts, and run `burroctl apply` on each.",
            slurm_conf.parent_path().string()));
    }
    return plan;
}

Plan plan_revert() {
    const Path slurm_conf = required_slurm_conf();
    const slurm_config::ConfFile conf(slurm_conf, read_from_disk);
    const Cluster::ThisHost here = slurm_config::place_of(inspect_host(), conf);
    Plan plan{.is_controller = here.is_controller,
              .cluster = lower(slurm_config::value_of(conf.globals(), "ClusterName"))};
    auto texts = here.is_controller ? slurm_config::site_files(slurm_conf, read_from_disk) : slurm_config::FileTexts{};
    for (const Path& path : {control_user_file, inventory_file(), slurmd_record(), address_record(),
                             paths::cluster_snapshot(), paths::roster_snapshot(), paths::spank_config()}) {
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
