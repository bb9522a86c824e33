#include "burro/base/error.hpp"
#include "burro/slurm_config/accounting.hpp"

#include <algorithm>

namespace burro::slurm_config {
namespace {

/// The order of a list and letter case do not matter.
bool is_same(const std::string& one, const std::string& other) {
    return std::ranges::is_permutation(split_list(lower(one)), split_list(lower(other)));
}

AccountingChange change_of(const QosOrAccount* current, const QosOrAccount& wanted) {
    AccountingChange change{{wanted.kind, wanted.name}};
    Settings before;
    for (const auto& setting : wanted.settings) {
        if (auto value = current == nullptr ? "" : value_of(current->settings, setting.key);
            !is_same(value, setting.value)) {
            change.entity.settings.push_back(setting);
            before.push_back({setting.key, std::move(value)});
        }
    }
    change.before = current == nullptr ? std::nullopt : std::optional(std::move(before));
    return change;
}

bool changes_nothing(const AccountingChange& change) {
    return change.before && change.entity.settings.empty();
}

bool limits_gpus(const Setting& setting) {
    return setting.key.ends_with("=gres/gpu");
}

std::string_view word_for_unset(const std::string& key) {
    return key == "PreemptMode" ? "cluster" : key == "Preempt" || key == "Flags" ? "" : "-1";
}

} // namespace

AccountingChanges accounting_changes(const QosAndAccounts& current, const QosAndAccounts& wanted) {
    std::map<std::pair<QosOrAccount::Kind, std::string>, const QosOrAccount*> existing;
    for (const auto& entity : current) {
        existing[{entity.kind, entity.name}] = &entity;
    }
    AccountingChanges changes;
    for (const auto& entity : wanted) {
        const QosOrAccount* present = existing[{entity.kind, entity.name}];
        if (present != nullptr && !present->is_ours()) {
            throw Error("the site already has {} called '{}'; choose another `pool` in the policy",
                        entity.kind == QosOrAccount::Kind::qos ? "a QOS" : "an account", entity.name);
        }
        changes.push_back(change_of(present, entity));
    }
    std::erase_if(changes, changes_nothing);
    return changes;
}

AccountingChanges take_gpu_limits(AccountingChanges& changes) {
    AccountingChanges later;
    for (auto& [entity, before] : changes) {
        QosOrAccount limits{entity.kind, entity.name};
        std::ranges::copy_if(entity.settings, std::back_inserter(limits.settings), limits_gpus);
        std::erase_if(entity.settings, limits_gpus);
        later.push_back({std::move(limits), Settings{}});
        if (before) {
            std::erase_if(*before, limits_gpus);
        }
    }
    std::erase_if(changes, changes_nothing);
    std::erase_if(later, changes_nothing);
    return later;
}

AccountingChanges undone(const AccountingChanges& changes) {
    AccountingChanges back;
    for (const auto& [entity, before] : changes) {
        if (before) {
            back.push_back({{entity.kind, entity.name, *before}, entity.settings});
        }
    }
    return back;
}

Strings sacctmgr_words(const AccountingChange& change, const std::string& cluster) {
    const auto& [kind, name, settings] = change.entity;
    Strings words{change.before ? "modify" : "add", kind == QosOrAccount::Kind::qos ? "qos" : "account", name};
    if (kind == QosOrAccount::Kind::account) {
        words.push_back("Cluster=" + cluster);
    }
    if (change.before || kind == QosOrAccount::Kind::account) {
        words.push_back(change.before ? "set" : fmt::format("Description={}", ownership_mark));
    }
    for (const auto& [key, value] : settings) {
        words.push_back(fmt::format("{}={}", key, value.empty() ? word_for_unset(key) : value));
    }
    return words;
}

} // namespace burro::slurm_config
