#include "burro/slurm/limits.hpp"

#include "../resources.hpp"
#include "settings.hpp"

#include <algorithm>
#include <set>

namespace burro::slurm {
namespace {

using slurm_config::QosOrAccount;
using Kind = QosOrAccount::Kind;

OwnedList<slurmdb_qos_rec_t> fetch_qos(const Database& database, const Strings& names = {}) {
    const auto list = string_list(names);
    slurmdb_qos_cond_t selection{.name_list = list.get()};
    return database.fetch<slurmdb_qos_rec_t>("the QOS list",
                                             [&](void* handle) { return slurmdb_qos_get(handle, &selection); });
}

/// An empty list selects all, and the user "" an account's own association.
OwnedList<slurmdb_assoc_rec_t> fetch_associations(const Database& database, const Strings& users) {
    const auto clusters = string_list({slurm_conf.cluster_name});
    const auto names = string_list(users);
    slurmdb_assoc_cond_t selection{.cluster_list = clusters.get(), .user_list = users.empty() ? nullptr : names.get()};
    return database.fetch<slurmdb_assoc_rec_t>(
        "the associations", [&](void* handle) { return slurmdb_associations_get(handle, &selection); });
}

void number_qos(Numbering& numbering, const OwnedList<slurmdb_qos_rec_t>& list) {
    for (const auto* qos : list.items()) {
        numbering.qos[qos->name] = qos->id;
    }
}

Numbering numbering_of(const Database& database, const OwnedList<slurmdb_qos_rec_t>& all_qos) {
    Numbering numbering{.resources = resource_ids(fetch_resources(database))};
    number_qos(numbering, all_qos);
    return numbering;
}

template <typename Record>
void add(const Database& database, int (*call)(void*, xlist*), Record& record, const std::string& name) {
    auto records = OwnedList<Record>::create();
    records.append(&record);
    database.store(name, [&](void* handle) { return call(handle, records.get()); });
    // slurmdbd checks later requests against what has been committed.
    database.commit();
}

void add_qos(const Database& database, const QosOrAccount& entity, Numbering& numbering) {
    RecordWriter writer(numbering);
    auto qos = writer.qos(entity.settings);
    qos.name = writer.keep(entity.name);
    add(database, slurmdb_qos_add, qos, "the QOS " + entity.name);
    number_qos(numbering, fetch_qos(database, {entity.name}));
}

void add_account(const Database& database, const QosOrAccount& entity, const Numbering& numbering) {
    RecordWriter writer(numbering);
    auto association = writer.account(entity.settings);
    association.acct = writer.keep(entity.name);
    association.cluster = slurm_conf.cluster_name;
    association.parent_acct = writer.keep("root");
    auto associations = OwnedList<slurmdb_assoc_rec_t>::create();
    associations.append(&association);

    slurmdb_account_rec_t account{.assoc_list = associations.get()};
    account.name = account.organization = association.acct;
    account.description = writer.keep(std::string(slurm_config::ownership_mark));
    add(database, slurmdb_accounts_add, account, "the account " + entity.name);
}

void modify(const Database& database, const QosOrAccount& entity, const slurm_config::Settings& before,
            const Numbering& numbering) {
    RecordWriter writer(numbering);
    const auto names = string_list({entity.name});
    const auto clusters = string_list({slurm_conf.cluster_name});
    if (entity.kind == Kind::qos) {
        slurmdb_qos_cond_t selection{.name_list = names.get()};
        auto change = writer.qos(entity.settings, before);
        database.fetch<char>("a change of the QOS " + entity.name,
                             [&](void* handle) { return slurmdb_qos_modify(handle, &selection, &change); });
    } else {
        slurmdb_assoc_cond_t selection{.acct_list = names.get(), .cluster_list = clusters.get()};
        auto change = writer.account(entity.settings);
        database.fetch<char>("a change of the account " + entity.name,
                             [&](void* handle) { return slurmdb_associations_modify(handle, &selection, &change); });
    }
}

template <typename Record>
bool has_budget(const Record& record) {
    return !or_empty(record.grp_tres_mins).empty() || record.grp_wall < NO_VAL ||
           !or_empty(record.max_tres_mins_pj).empty();
}

bool any_is_set(std::initializer_list<std::uint32_t> counts, std::initializer_list<const char*> lists) {
    return std::ranges::min(counts) < NO_VAL ||
           std::ranges::any_of(lists, [](const char* list) { return !or_empty(list).empty(); });
}

bool has_limit(const slurmdb_assoc_rec_t& it) {
    return any_is_set({it.grp_jobs, it.grp_submit_jobs, it.max_jobs, it.max_submit_jobs, it.max_wall_pj},
                      {it.grp_tres, it.grp_tres_run_mins, it.max_tres_pj, it.max_tres_pn});
}

bool has_limit(const slurmdb_qos_rec_t& it) {
    return any_is_set({it.grp_jobs, it.grp_submit_jobs, it.max_jobs_pu, it.max_jobs_pa, it.max_submit_jobs_pu,
                       it.max_submit_jobs_pa, it.max_wall_pj},
                      {it.grp_tres, it.grp_tres_run_mins, it.max_tres_pj, it.max_tres_pn, it.max_tres_pu,
                       it.max_tres_pa, it.min_tres_pj});
}

/// The site's own QOS, accounts and users that meet the condition.
template <typename Condition>
Strings holders_where(const Condition& holds) {
    const Database database;
    std::set<std::string> holders;
    const auto all_qos = fetch_qos(database);
    for (const auto* qos : all_qos.items()) {
        if (holds(*qos) && !or_empty(qos->description).starts_with(slurm_config::ownership_mark)) {
            holders.insert(qos->name);
        }
    }
    const auto associations = fetch_associations(database, {});
    for (const auto* association : associations.items()) {
        if (holds(*association)) {
            holders.insert(or_empty(association->user).empty() ? association->acct : association->user);
        }
    }
    return {holders.begin(), holders.end()};
}

} // namespace

slurm_config::QosAndAccounts load_entities() {
    const Database database;
    const auto all_qos = fetch_qos(database);
    const Numbering numbering = numbering_of(database, all_qos);
    slurm_config::QosAndAccounts entities;
    for (const auto* qos : all_qos.items()) {
        entities.push_back({Kind::qos, qos->name, settings_of(*qos, numbering)});
    }

    std::map<std::string, slurm_config::Settings> on_cluster;
    const auto associations = fetch_associations(database, {""});
    for (const auto* association : associations.items()) {
        on_cluster[association->acct] = settings_of(*association, numbering);
    }
    slurmdb_account_cond_t all{};
    const auto accounts = database.fetch<slurmdb_account_rec_t>(
        "the accounts", [&](void* handle) { return slurmdb_accounts_get(handle, &all); });
    for (const auto* account : accounts.items()) {
        const std::string description(or_empty(account->description));
        if (on_cluster.contains(account->name) || description != slurm_config::ownership_mark) {
            QosOrAccount& entity =
                entities.emplace_back(QosOrAccount{Kind::account, account->name, on_cluster[account->name]});
            entity.settings.push_back({"Description", description});
        }
    }
    return entities;
}

void change_entities(const slurm_config::AccountingChanges& changes) {
    if (changes.empty()) {
        return;
    }
    const Database database;
    Numbering numbering = numbering_of(database, fetch_qos(database));
    for (const auto& [entity, before] : changes) {
        if (before) {
            modify(database, entity, *before, numbering);
        } else if (entity.kind == Kind::qos) {
            add_qos(database, entity, numbering);
        } else {
            add_account(database, entity, numbering);
        }
    }
    database.commit();
}

Strings holders_of_budgets() {
    return holders_where([](const auto& record) { return has_budget(record); });
}

Strings holders_of_limits() {
    return holders_where([](const auto& record) { return has_budget(record) || has_limit(record); });
}

Strings accounts_only_here(Strings accounts) {
    const auto names = string_list(accounts);
    slurmdb_assoc_cond_t selection{.acct_list = names.get()};
    const auto associations = Database().fetch<slurmdb_assoc_rec_t>(
        "the associations", [&](void* handle) { return slurmdb_associations_get(handle, &selection); });
    for (const auto* association : associations.items()) {
        if (or_empty(association->cluster) != slurm_conf.cluster_name) {
            std::erase(accounts, association->acct);
        }
    }
    return accounts;
}

} // namespace burro::slurm
