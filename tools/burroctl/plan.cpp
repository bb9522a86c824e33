#include "plan.hpp"

#include "burro/build_info.hpp"
#include "burro/host/paths.hpp"
#include "burro/host/process.hpp"
#include "burro/host/project.hpp"
#include "burro/host/published.hpp"
#include "burro/host/users.hpp"
#include "burro/policy/policy_file.hpp"
#include "burro/policy/snapshot.hpp"
#include "burro/setup/slurm_files.hpp"
#include "burro/slurm/associations.hpp"
#include "burro/slurm/controller.hpp"
#include "machine_plan.hpp"
#include "sacctmgr.hpp"
#include "this_host.hpp"

#include <algorithm>
#include <set>

namespace burro {
namespace {

using People = std::map<std::string, Person>;

const Strings services{"burrod-control", "burrod-node"};
const Path control_user_file = "/etc/systemd/system/burrod-control.service.d/slurm-user.conf";
/// For the admin's eyes. Lines in files and descriptions in slurmdbd carry their own marks.
const Path inventory_file = Path(paths::state_dir) / "inventory";

bool is_ours(const setup::Entities::value_type& entity) {
    return setup::value_of(entity.second, "Description") == setup::ownership_mark;
}

setup::Accounting only_ours(setup::Accounting accounting) {
    std::erase_if(accounting.qos, std::not_fn(is_ours));
    std::erase_if(accounting.accounts, std::not_fn(is_ours));
    return accounting;
}

/// Fills in the file changes, the reload that they need and the harm that they would do.
void plan_files(Plan& plan, const Path& slurm_conf, const setup::FileTexts& texts, const People& people) {
    for (const auto& [path, text] : texts) {
        if (auto before = read_file(path).value_or(""); before != text) {
            plan.files.push_back({path, std::move(before), text});
        }
    }
    const setup::ConfFile before(slurm_conf, read_from_disk);
    const setup::ConfFile after(slurm_conf, [&](const Path& path) { return texts.at(path); });
    plan.reload = setup::reload_needed(before, after);
    const bool slurmd_files_change = std::ranges::any_of(plan.files, [](const FileChange& file) {
        return file.path.filename().string().ends_with("cgroup.conf") || file.path.filename() == "gres.conf";
    });
    if (slurmd_files_change || std::filesystem::exists(unfinished_marker)) {
        plan.reload = setup::Reload::restart;
    }
    if (plan.reload == setup::Reload::none) {
        return;
    }
    // With the controller down there is no queue to harm, and applying may be what brings it back.
    const Queue queue = is_active("slurmctld") ? slurm::load_queue() : Queue{};
    plan.obstacles = setup::harm_to_jobs(before, after, queue, [&](const QueuedJob& job) {
        const auto owner = find_user(job.owner);
        const auto person = owner ? people.find(owner->name) : people.end();
        return person != people.end() && contains(person->second.accounts, job.account);
    });
}

Strings preview_enrolments(const Pool& pool, People people) {
    choose_people_to_settle(pool, people);
    look_up_people(pool.policy.project, people);
    std::map<std::string, Strings> users_by_change;
    for (const auto& [name, person] : people) {
        const auto change = settle_enrolment(pool, person);
        if (!change.add.empty()) {
            users_by_change["add to " + change.add].push_back(name);
        } else if (!change.user_class && !change.remove.empty()) {
            users_by_change["remove from " + change.remove.front() + " once their jobs have ended"].push_back(name);
        }
    }
    Strings lines;
    for (const auto& [change, users] : users_by_change) {
        lines.push_back(change + ": " + join(users, ", "));
    }
    return lines;
}

std::string inventory(const setup::FileTexts& ours, const setup::FileTexts& site, const setup::Accounting& old,
                      const setup::Accounting& wanted) {
    std::set<std::string> lines;
    for (const auto& [path, text] : ours) {
        const auto original = site.find(path);
        const std::string before = original == site.end() ? "" : original->second;
        if (text != before) {
            lines.insert((before.empty() ? "file " : "lines-in ") + path.string());
        }
    }
    for (const auto* accounting : {&old, &wanted}) {
        for (const auto& qos : accounting->qos) {
            lines.insert("qos " + qos.first);
        }
        for (const auto& account : accounting->accounts) {
            lines.insert("account " + account.first);
        }
    }
    return "# What slurm-burro added, and `burroctl revert` takes away.\n" + join({lines.begin(), lines.end()}, "\n") +
           '\n';
}

/// slurmctld dies at start-up if a listed plugin is missing.
void check_plugin_is_found(const setup::Settings& site) {
    Strings folders = split_list(setup::value_of(site, "PluginDir"), ':');
    if (folders.empty()) {
        folders.emplace_back(build_info::plugin_dir);
    }
    if (std::ranges::none_of(
            folders, [](const Path& folder) { return std::filesystem::exists(folder / "job_submit_burro.so"); })) {
        throw Error("job_submit_burro.so is not in Slurm's PluginDir ({}); it is installed to {}", join(folders, ":"),
                    build_info::plugin_dir);
    }
}

/// sacctmgr calls that take the users out of our accounts, and then remove the accounts and the QOS.
std::vector<Strings> removal_of(const setup::Accounting& ours, const People& people, const std::string& cluster) {
    std::vector<Strings> calls;
    Strings accounts;
    Strings qos;
    std::ranges::transform(ours.accounts, std::back_inserter(accounts), &setup::Entities::value_type::first);
    std::ranges::transform(ours.qos, std::back_inserter(qos), &setup::Entities::value_type::first);
    Strings only_ours;
    for (const auto& [name, person] : people) {
        const auto own =
            std::ranges::find_if(person.accounts, [&](const auto& account) { return !contains(accounts, account); });
        if (own == person.accounts.end()) {
            only_ours.push_back(name);
        } else if (contains(accounts, person.default_account)) {
            calls.push_back({"modify", "user", name, "Cluster=" + cluster, "set", "DefaultAccount=" + *own});
        }
    }
    if (!only_ours.empty()) {
        calls.push_back({"delete", "user", join(only_ours, ","), "Cluster=" + cluster});
    }
    if (!accounts.empty()) {
        calls.push_back({"delete", "account", join(accounts, ","), "Cluster=" + cluster});
    }
    if (!qos.empty()) {
        calls.push_back({"delete", "qos", join(qos, ",")});
    }
    return calls;
}

} // namespace

bool is_active(const std::string& service) {
    return run_process({"systemctl", "is-active", "--quiet", service}).status == 0;
}

Plan plan_apply(const Path& policy_file) {
    const auto text = read_file(policy_file, policy_size_limit);
    if (!text) {
        throw Error("there is no {}; `burroctl init` writes one", policy_file.string());
    }
    const Policy policy = parse_policy(*text, policy_file);
    const Path slurm_conf = required_slurm_conf();
    auto [pool, texts, notes] = setup::design_files(policy, inspect_host(), slurm_conf, read_from_disk);
    const auto site = setup::ConfFile(slurm_conf, setup::site_reader(read_from_disk)).globals();
    check_plugin_is_found(site);

    Plan plan{.needs_burrod = true, .notes = notes};
    const People people = slurm::load_people(slurm::Database());
    plan.enrolments = preview_enrolments(pool, people);

    const std::string cluster = lower(setup::value_of(site, "ClusterName"));
    const auto current = read_accounting(cluster);
    const auto wanted = setup::design_accounting(pool);
    plan.accounting = setup::accounting_changes(current, wanted, cluster);
    plan.undo_accounting = setup::accounting_undo(current, wanted, cluster);

    const auto slurm_user = setup::value_of(site, "SlurmUser");
    texts[control_user_file] =
        slurm_user == "slurm" ? "" : fmt::format("[Service]\nUser={}\n", slurm_user.empty() ? "root" : slurm_user);
    plan_machine(&pool, texts, plan);
    auto site_texts = setup::site_files(slurm_conf, read_from_disk);
    site_texts.merge(files_without_login_limits());
    texts[inventory_file] = inventory(texts, site_texts, only_ours(current), wanted);
    texts[paths::pool_snapshot] = encode_snapshot(pool);
    plan_files(plan, slurm_conf, texts, people);
    std::ranges::copy_if(services, std::back_inserter(plan.start_services), std::not_fn(is_active));
    return plan;
}

Plan plan_revert() {
    const Path slurm_conf = required_slurm_conf();
    auto texts = setup::site_files(slurm_conf, read_from_disk);
    for (const Path& path :
         {control_user_file, inventory_file, Path(paths::pool_snapshot), Path(paths::roster_snapshot)}) {
        texts[path] = "";
    }
    Plan plan;
    plan_machine(nullptr, texts, plan);
    const People people = slurm::load_people(slurm::Database());
    plan_files(plan, slurm_conf, texts, people);
    std::ranges::copy_if(services, std::back_inserter(plan.stop_services), is_active);

    const std::string cluster =
        lower(setup::value_of(setup::ConfFile(slurm_conf, read_from_disk).globals(), "ClusterName"));
    plan.final_accounting = removal_of(only_ours(read_accounting(cluster)), people, cluster);
    return plan;
}

} // namespace burro
