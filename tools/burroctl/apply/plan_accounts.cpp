#include "plan_accounts.hpp"

#include "burro/host/name_service_cache.hpp"
#include "burro/slurm/limits.hpp"

#include <algorithm>

namespace burro {
namespace {

using Kind = slurm_config::QosOrAccount::Kind;

Strings preview_enrolments(const Cluster& cluster, const People& everyone) {
    std::map<std::string, Strings> users_by_change;
    const auto note = [&](const std::string& name, const EnrolmentChange& change) {
        if (!change.add.empty()) {
            users_by_change["add to " + change.add].push_back(name);
        } else if (!change.user_class && !change.remove.empty()) {
            users_by_change["remove from " + change.remove.front() + " once their jobs have ended"].push_back(name);
        }
    };
    NameServiceCache directory;
    for (const Pool& pool : cluster.pools) {
        People people = everyone;
        choose_people_to_reconcile(pool, people);
        directory.look_up(pool.policy.project, people);
        for (const auto& [name, person] : people) {
            note(name, enrolment_change(pool, person));
        }
    }
    People people = cluster.common_account().empty() ? People{} : everyone;
    directory.look_up({}, people);
    for (const auto& [name, person] : people) {
        note(name, common_account_change(cluster, person));
    }
    Strings lines;
    for (const auto& [change, users] : users_by_change) {
        lines.push_back(change + ": " + join(users, ", "));
    }
    return lines;
}

Strings names_of_ours(const slurm_config::QosAndAccounts& entities, Kind kind) {
    Strings names;
    for (const auto& entity : entities) {
        if (entity.kind == kind && entity.is_ours()) {
            names.push_back(entity.name);
        }
    }
    return names;
}

} // namespace

slurm_config::QosAndAccounts plan_accounts(const Cluster& cluster, const People& everyone, Plan& plan) {
    plan.enrolments = preview_enrolments(cluster, everyone);
    auto entities = plan.bootstrap ? slurm_config::QosAndAccounts{} : slurm::load_entities();
    const auto wanted = slurm_config::design_accounting(cluster, plan.cluster);
    plan.accounting = slurm_config::accounting_changes(entities, wanted);
    plan.gpu_limits = slurm_config::take_gpu_limits(plan.accounting);

    std::erase_if(entities,
                  [&](const auto& entity) { return !entity.is_ours() || entity.is_another_clusters(plan.cluster); });
    entities.insert(entities.end(), wanted.begin(), wanted.end());
    return entities;
}

bool another_cluster_has_our_names(const Cluster& cluster, const std::string& name) {
    const auto wanted = slurm_config::design_accounting(cluster);
    return std::ranges::any_of(slurm::load_entities(), [&](const auto& entity) {
        return entity.is_another_clusters(name) &&
               std::ranges::count(wanted, entity.name, &slurm_config::QosOrAccount::name) > 0;
    });
}

void plan_removal_of_accounts(const People& everyone, Plan& plan) {
    auto entities = slurm::load_entities();
    std::erase_if(entities, [&](const auto& entity) { return entity.is_another_clusters(plan.cluster); });
    const Strings accounts = names_of_ours(entities, Kind::account);
    Strings only_in_ours;
    std::map<std::string, Strings> by_new_default;
    for (const auto& [name, person] : everyone) {
        const auto own =
            std::ranges::find_if(person.accounts, [&](const auto& account) { return !contains(accounts, account); });
        if (own == person.accounts.end()) {
            only_in_ours.push_back(name);
        } else if (contains(accounts, person.default_account)) {
            by_new_default[*own].push_back(name);
        }
    }

    const std::string here = "Cluster=" + plan.cluster;
    const auto call = [&](const char* verb, const char* kind, const Strings& names, Strings words) {
        if (!names.empty()) {
            words.insert(words.begin(), {verb, kind, join(names, ",")});
            plan.removals.push_back(std::move(words));
        }
    };
    for (const auto& [account, users] : by_new_default) {
        call("modify", "user", users, {here, "set", "DefaultAccount=" + account});
    }
    // sacctmgr takes a default account only once it is the user's last.
    for (const auto& account : accounts) {
        Strings users;
        std::ranges::copy_if(only_in_ours, std::back_inserter(users), [&](const std::string& name) {
            return contains(everyone.at(name).accounts, account) && everyone.at(name).default_account != account;
        });
        call("delete", "user", users, {here, "Account=" + account});
    }
    call("delete", "user", only_in_ours, {here});
    // An account that is left on no cluster would still be listed.
    const Strings only_here = slurm::accounts_only_here(accounts);
    Strings shared = accounts;
    std::erase_if(shared, [&](const std::string& account) { return contains(only_here, account); });
    call("delete", "account", only_here, {});
    call("delete", "account", shared, {here});
    // A cluster that has not applied since release 0.1 may be using those that name none.
    std::erase_if(entities, [&](const auto& entity) {
        return !shared.empty() &&
               slurm_config::value_of(entity.settings, "Description") == slurm_config::ownership_mark;
    });
    call("delete", "qos", names_of_ours(entities, Kind::qos), {});
}

} // namespace burro
