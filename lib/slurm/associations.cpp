#include "burro/slurm/associations.hpp"

#include "internals/undeclared.hpp"
#include "resources.hpp"

#include <algorithm>
#include <array>

namespace burro::slurm {
namespace {

/// Selects associations of this cluster. An empty list selects all.
class AssociationFilter {
public:
    explicit AssociationFilter(const Strings& users, const Strings& accounts = {})
        : m_users(string_list(users)), m_accounts(string_list(accounts)) {
        condition.cluster_list = m_clusters.get();
        condition.user_list = m_users.get();
        condition.acct_list = m_accounts.get();
        user_condition.assoc_cond = &condition;
    }
    AssociationFilter(const AssociationFilter&) = delete;
    AssociationFilter& operator=(const AssociationFilter&) = delete;
    ~AssociationFilter() = default;

    slurmdb_assoc_cond_t condition{};
    slurmdb_user_cond_t user_condition{};

private:
    OwnedList<char> m_clusters = string_list({slurm_conf.cluster_name});
    OwnedList<char> m_users;
    OwnedList<char> m_accounts;
};

using Association = slurmdb_assoc_rec_t;

constexpr std::array<std::pair<const char*, std::uint32_t Association::*>, 5> job_limits{
    {{"GrpJobs", &Association::grp_jobs},
     {"GrpSubmitJobs", &Association::grp_submit_jobs},
     {"MaxJobs", &Association::max_jobs},
     {"MaxSubmitJobs", &Association::max_submit_jobs},
     {"MaxWall", &Association::max_wall_pj}}};
constexpr std::array<std::pair<const char*, char * Association::*>, 5> association_tres_limits{
    {{"GrpTRES=", &Association::grp_tres},
     {"GrpTRESRunMins=", &Association::grp_tres_run_mins},
     {"MaxTRES=", &Association::max_tres_pj},
     {"MaxTRESMins=", &Association::max_tres_mins_pj},
     {"MaxTRESPerNode=", &Association::max_tres_pn}}};

UserLimits limits_of(const Association& association) {
    UserLimits limits;
    for (const auto& [name, field] : job_limits) {
        if (association.*field < NO_VAL) {
            limits[name] = association.*field;
        }
    }
    for (const auto& [name, field] : association_tres_limits) {
        for (const auto& item : split_list(or_empty(association.*field))) {
            const auto parts = split(item, '=');
            if (const auto count = parse_number<std::uint64_t>(parts.back()); count && count < NO_VAL64) {
                limits[name + std::string(parts.front())] = *count;
            }
        }
    }
    return limits;
}

/// An association with these limits, and without those that are only in `before`.
class LimitRecord {
public:
    explicit LimitRecord(UserLimits limits, const UserLimits& before = {}) {
        slurmdb_init_assoc_rec(&record, false);
        for (const auto& [name, limit] : before) {
            limits.try_emplace(name, INFINITE64);
        }
        for (const auto& [name, field] : job_limits) {
            record.*field = limits.contains(name) ? static_cast<std::uint32_t>(limits[name]) : NO_VAL;
        }
        for (std::size_t i = 0; i < association_tres_limits.size(); ++i) {
            const std::string_view prefix = association_tres_limits.at(i).first;
            Strings items;
            for (const auto& [name, limit] : limits) {
                if (name.starts_with(prefix)) {
                    items.push_back(fmt::format("{}={}", name.substr(prefix.size()), limit));
                }
            }
            record.*association_tres_limits.at(i).second =
                items.empty() ? nullptr : (m_lists.at(i) = join(items, ",")).data();
        }
    }
    LimitRecord(const LimitRecord&) = delete;
    LimitRecord& operator=(const LimitRecord&) = delete;
    ~LimitRecord() = default;

    Association record{};

private:
    std::array<std::string, association_tres_limits.size()> m_lists;
};

/// slurmdbd puts names into SQL as they come.
void check_name(const std::string& user) {
    const auto allowed = [](char c) {
        return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
               std::string_view("._-@$").find(c) != std::string_view::npos;
    };
    if (user.empty() || !std::ranges::all_of(user, allowed)) {
        throw Error("the user name '{}' has characters that Slurm's accounting cannot hold safely", user);
    }
}

/// Returns whether the user is new, and so has this account as their default.
bool add_association(const Database& database, std::string user, std::string account, const UserLimits& limits) {
    AssociationFilter selection({user});
    selection.condition.cluster_list = nullptr;
    const auto known = database.fetch<slurmdb_user_rec_t>(
        "the user", [&](void* handle) { return slurmdb_users_get(handle, &selection.user_condition); });

    LimitRecord limited(limits);
    Association& association = limited.record;
    association.cluster = slurm_conf.cluster_name;
    association.user = user.data();
    association.acct = account.data();
    // When a new association takes over as the default, slurmctld is left with none for the user.
    association.is_def = known.items().empty() ? 1 : 0;
    auto associations = OwnedList<slurmdb_assoc_rec_t>::create();
    associations.append(&association);

    slurmdb_user_rec_t record{};
    record.name = user.data();
    record.default_acct = account.data();
    record.assoc_list = associations.get();
    auto users = OwnedList<slurmdb_user_rec_t>::create();
    users.append(&record);

    // Adding a user who exists would reset their admin level.
    database.store(fmt::format("{}'s place in the account {}", user, account), [&](void* handle) {
        return known.items().empty() ? slurmdb_users_add(handle, users.get())
                                     : slurmdb_associations_add(handle, associations.get());
    });
    return known.items().empty();
}

void set_default_account(const Database& database, const std::string& user, std::string account) {
    AssociationFilter selection({user});
    slurmdb_user_rec_t record{};
    record.default_acct = account.data();
    database.fetch<char>("a new default account", [&](void* handle) {
        return slurmdb_users_modify(handle, &selection.user_condition, &record);
    });
}

} // namespace

People load_people(const Database& database, const Strings& names) {
    std::ranges::for_each(names, check_name);
    AssociationFilter selection(names);
#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(24, 11, 0)
    selection.condition.flags = ASSOC_COND_FLAG_WOPL;
#else
    selection.condition.without_parent_limits = 1;
#endif
    const auto associations = database.fetch<slurmdb_assoc_rec_t>(
        "the associations", [&](void* handle) { return slurmdb_associations_get(handle, &selection.condition); });
    People people;
    for (const auto* association : associations.items()) {
        if (or_empty(association->user).empty()) {
            continue;
        }
        Person& person = people[association->user];
        person.name = association->user;
        if (!contains(person.accounts, association->acct)) {
            person.accounts.emplace_back(association->acct);
        }
        // An account has an association for each partition that it is limited to.
        const UserLimits own = limits_of(*association);
        UserLimits& limits = person.limits.try_emplace(association->acct, own).first->second;
        limits = loosest(limits, own);
        if (association->is_def == 1) {
            person.default_account = association->acct;
        }
    }
    return people;
}

std::optional<std::uint32_t> gpu_resource(const Database& database) {
    const auto ids = resource_ids(fetch_resources(database));
    const auto found = ids.find("gres/gpu");
    return found == ids.end() ? std::nullopt : std::optional(found->second);
}

void change_limits(const Database& database, const Person& person, const std::string& account,
                   const UserLimits& limits) {
    check_name(person.name);
    AssociationFilter selection({person.name}, {account});
    LimitRecord change(limits, person.limits.at(account));
    database.fetch<char>("a change of the user's limits", [&](void* handle) {
        return slurmdb_associations_modify(handle, &selection.condition, &change.record);
    });
    database.commit();
}

bool change_enrolment(const Database& database, const std::string& user, const EnrolmentChange& change) {
    check_name(user);
    const bool is_new = !change.add.empty() && add_association(database, user, change.add, change.limits);
    if (!change.make_default.empty() && !is_new) {
        set_default_account(database, user, change.make_default);
    }
    // A removal that slurmdbd refuses looks like a success, and takes all that is not committed with it.
    database.commit();
    if (change.remove.empty()) {
        return true;
    }
    AssociationFilter selection({user}, change.remove);
    database.fetch<char>("the removal of an association",
                         [&](void* handle) { return slurmdb_associations_remove(handle, &selection.condition); });
    database.commit();
    return !contains(load_people(database, {user})[user].accounts, change.remove.front());
}

} // namespace burro::slurm
