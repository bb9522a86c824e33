#include "membership.hpp"

#include "burro/host/file.hpp"
#include "burro/host/log.hpp"
#include "burro/host/users.hpp"
#include "burro/ipc/paths.hpp"
#include "burro/ipc/published.hpp"
#include "burro/policy/snapshot.hpp"
#include "burro/slurm/associations.hpp"
#include "burro/slurm/controller.hpp"
#include "burro/slurm/queue.hpp"
#include "user_limits.hpp"

#include <algorithm>
#include <ranges>
#include <set>
#include <thread>

namespace burro {
namespace {

using namespace std::chrono_literals;

/// slurmdbd tells slurmctld of a change in the background.
void await_controller(const std::string& user, const std::string& account) {
    try {
        for (auto pause = 1ms; pause < 5s && !slurm::knows_association(user, account); pause *= 2) {
            std::this_thread::sleep_for(pause);
        }
    } catch (const Error& error) {
        log("{}; it will read {}'s account when it starts", error.what(), user);
    }
}

/// Removing an association would cancel its jobs, so a removal is decided again with the queue in view.
EnrolmentChange decide(const Pool& pool, Person& person, const Roster& roster) {
    if (enrolment_change(pool, person).remove.empty()) {
        return enrolment_change(pool, person);
    }
    for (const auto& job : slurm::load_queue_of(person.uid)) {
        person.accounts_with_jobs.push_back(job.account);
    }
    auto change = enrolment_change(pool, person);
    // Until the plugin has the new class, it still sends jobs to the old account.
    if (const auto listed = roster.find(person.uid);
        change.user_class && listed != roster.end() && listed->second != change.user_class) {
        change.remove.clear();
    }
    return change;
}

/// A backup controller may have another policy than the primary for a while. So it changes no association, and takes
/// the class from those that the user has.
EnrolmentChange as_stored(const Cluster& cluster, const std::string& roster, const Person& person,
                          const EnrolmentChange& wanted) {
    const auto pool = std::ranges::find(cluster.pools, roster, [](const Pool& each) { return each.policy.pool; });
    if (wanted.user_class && wanted.add.empty()) {
        return {wanted.user_class};
    }
    for (const auto& account : pool == cluster.pools.end() ? Strings{} : person.accounts) {
        if (const auto user_class = pool->class_of_account(account)) {
            return {user_class};
        }
    }
    return {};
}

/// What may be done of a change that nobody has asked for. An `apply` that is rolled back must lose no association.
EnrolmentChange unasked_change(const Cluster& cluster, const std::string& roster, const Person& person,
                               EnrolmentChange wanted, bool is_applying) {
    if (is_applying) {
        wanted.remove.clear();
    }
    return cluster.here.is_backup ? as_stored(cluster, roster, person, wanted) : wanted;
}

void log_change(const std::string& user, const EnrolmentChange& change, const std::string& asker) {
    Strings parts;
    if (!change.add.empty()) {
        parts.push_back("added to " + change.add);
    }
    if (!change.remove.empty()) {
        parts.push_back("removed from " + join(change.remove, ", "));
    }
    if (parts.empty()) {
        parts.push_back("given the default account " + change.make_default);
    }
    log("{} was {}, {}", user, join(parts, " and "),
        asker.empty() ? "to follow the policy and the Unix groups" : "as " + asker + " asked");
}

} // namespace

Membership::Membership() {
    try_or_log("the rosters", [&] { m_rosters = published_rosters().value_or(Rosters{}); });
}

Roster Membership::roster(const std::string& name) const {
    const std::lock_guard lock(m_reading);
    const auto found = m_rosters.find(name);
    return found == m_rosters.end() ? Roster{} : found->second;
}

std::map<std::string, UserClass> Membership::classes_of(Uid user) const {
    const std::lock_guard lock(m_reading);
    std::map<std::string, UserClass> classes;
    for (const auto& [name, roster] : m_rosters) {
        if (const auto entry = roster.find(user); entry != roster.end()) {
            classes.emplace(name, entry->second);
        }
    }
    return classes;
}

std::string Membership::name_of(Uid user) const {
    std::unique_lock lock(m_reading);
    if (const auto known = m_names.find(user); known != m_names.end()) {
        return known->second;
    }
    lock.unlock();
    return user_name(user);
}

void Membership::publish(Rosters rosters, const std::vector<Batch>& batches) {
    if (const auto text = encode_snapshot(rosters); read_file(paths::roster_snapshot()) != text) {
        write_atomically(paths::roster_snapshot(), text, 0600);
    }
    const std::lock_guard lock(m_reading);
    m_rosters = std::move(rosters);
    for (const auto& batch : batches) {
        for (const auto& [key, person] : batch.people) {
            m_names[person.uid] = key;
        }
    }
}

Membership::Batch Membership::batch_for(const Pool& pool, People people, NameServiceCache& directory) {
    directory.look_up(pool.policy.project, people);
    return {pool.policy.pool, std::move(people), [&pool](Person& person, const Roster& roster) {
                const auto change = decide(pool, person, roster);
                const auto is_ours = [&](const std::string& account) {
                    return pool.class_of_account(account).has_value();
                };
                return Outcome{change, std::ranges::any_of(person.accounts_with_jobs, is_ours)};
            }};
}

Membership::Batch Membership::batch_for(const Cluster& cluster, People people, NameServiceCache& directory) {
    directory.look_up({}, people);
    return {cluster.common_account(), std::move(people), [&cluster](const Person& person, const Roster&) {
                return Outcome{common_account_change(cluster, person)};
            }};
}

std::vector<Membership::Outcome> Membership::reconcile(const Cluster& cluster, std::vector<Batch> batches,
                                                       const Strings& only, const std::string& asker) {
    std::optional<slurm::Database> database(std::in_place);
    auto stored = slurm::load_people(*database, only);
    const bool is_applying = std::filesystem::exists(paths::unfinished_apply());
    const auto allowed = [&](const std::string& roster, const Person& person, const EnrolmentChange& change) {
        return only.empty() ? unasked_change(cluster, roster, person, change, is_applying) : change;
    };
    Rosters next = m_rosters; // its only writer holds m_writing
    std::vector<Outcome> outcomes;
    for (auto& batch : batches) {
        Roster& roster = next[batch.roster];
        for (auto& [name, person] : batch.people) {
            person.accounts = stored[name].accounts;
            person.default_account = stored[name].default_account;
            stored[name].name = name;
            stored[name].uid = person.uid;
            try {
                Outcome outcome = batch.decide(person, roster);
                auto& change = outcome.change;
                change = allowed(batch.roster, person, change);
                if (!change.add.empty()) {
                    change.limits = limits_to_carry(cluster, stored[name], change.add);
                }
                const bool stays = change.changes_accounts() && !slurm::change_enrolment(*database, name, change);
                if (stays) {
                    outcome.has_jobs = true;
                    change.remove.clear();
                }
                if (change.changes_accounts()) {
                    change.apply_to(stored[name]);
                    log_change(name, change, asker);
                }
                if (change.user_class) {
                    roster[person.uid] = *change.user_class;
                } else if (!stays) {
                    roster.erase(person.uid);
                }
                outcomes.push_back(outcome);
            } catch (const Error& error) {
                if (!only.empty()) {
                    throw;
                }
                log("{}: {}", name, error.what());
                database.emplace(); // drops the half-made change
            }
        }
    }
    publish(next, batches);
    if (!cluster.here.is_backup) {
        std::erase_if(stored, [&](const auto& entry) {
            return std::ranges::none_of(batches,
                                        [&](const Batch& batch) { return batch.people.contains(entry.first); });
        });
        follow_limits(cluster, next, *database, stored);
    }
    return outcomes;
}

std::vector<Membership::Outcome> Membership::reconcile_one(const Cluster& cluster, const std::string& user,
                                                           const std::string& asker, std::vector<Batch> batches) {
    if (std::ranges::any_of(batches, [](const Batch& batch) { return batch.people.empty(); })) {
        throw Error("there is no user called '{}'", printable(user));
    }
    std::unique_lock lock(m_writing);
    auto outcomes = reconcile(cluster, std::move(batches), {user}, asker);
    lock.unlock();
    // Changes reach slurmctld in order, so the last one tells for all.
    const auto last =
        std::find_if(outcomes.rbegin(), outcomes.rend(), [](const auto& each) { return !each.change.add.empty(); });
    if (last != outcomes.rend()) {
        await_controller(user, last->change.add);
    }
    return outcomes;
}

Membership::Outcome Membership::reconcile_user(const Cluster& cluster, const Pool& pool, const std::string& user,
                                               Person::Request request, const std::string& asker) {
    NameServiceCache directory;
    return reconcile_one(cluster, user, asker, {batch_for(pool, {{user, Person{.request = request}}}, directory)})
        .front();
}

Membership::Outcome Membership::reconcile_user(const Cluster& cluster, const std::string& user, Person::Request request,
                                               const std::string& asker) {
    NameServiceCache directory;
    return reconcile_one(cluster, user, asker, {batch_for(cluster, {{user, Person{.request = request}}}, directory)})
        .front();
}

std::vector<Membership::Outcome> Membership::join_all(const Cluster& cluster, const std::string& user) {
    NameServiceCache directory;
    const People joiner{{user, Person{.request = Person::Request::join}}};
    std::vector<Batch> batches;
    batches.reserve(cluster.pools.size() + 1);
    for (const Pool& pool : cluster.pools) {
        batches.push_back(batch_for(pool, joiner, directory));
    }
    if (!cluster.common_account().empty()) {
        batches.push_back(batch_for(cluster, joiner, directory));
    }
    return reconcile_one(cluster, user, user, std::move(batches));
}

bool Membership::remove_deleted_user(const Cluster& cluster, const std::string& name, const std::string& why) {
    const std::lock_guard lock(m_writing);
    const slurm::Database database;
    Person person = slurm::load_people(database, {name})[name];
    person.request = Person::Request::leave;
    bool has_removed = false;
    for (const Pool& pool : cluster.pools) {
        if (const auto change = enrolment_change(pool, person);
            !change.remove.empty() && slurm::change_enrolment(database, name, change)) {
            change.apply_to(person);
            log("{} was removed from {}, {}", name, join(change.remove, ", "), why);
            has_removed = true;
        }
    }
    Rosters next = m_rosters;
    for (auto& [pool, roster] : next) {
        std::erase_if(roster, [&](const auto& entry) { return name_of(entry.first) == name; });
    }
    publish(std::move(next), {});
    return has_removed;
}

// A name service that is down may also say that it knows nobody. So nothing happens while most users are missing, and
// the association, which could not be had back, stays for a week longer than the place in the roster.
void Membership::drop_deleted_users(const Cluster& cluster, const People& everyone, NameServiceCache& directory) {
    std::map<std::string, Timestamp> missing;
    std::size_t enrolled = 0;
    for (const auto& [name, person] : everyone) {
        if (std::ranges::any_of(person.accounts,
                                [&](const auto& account) { return cluster.is_pools_account(account); })) {
            ++enrolled;
            if (!directory.user(name)) {
                missing[name] = now();
            }
        }
    }
    if (missing.size() * 2 >= enrolled) {
        missing.clear();
    }
    std::unique_lock lock(m_writing);
    Rosters next = m_rosters;
    for (auto& [name, since] : missing) {
        since = m_missing_since.try_emplace(name, since).first->second;
    }
    m_missing_since = missing;
    lock.unlock();
    std::set<Uid> gone;
    for (const auto& [pool, roster] : missing.empty() ? Rosters{} : next) {
        std::ranges::copy_if(std::views::keys(roster), std::inserter(gone, gone.end()),
                             [&](Uid uid) { return !directory.user(uid); });
    }
    if (!gone.empty()) {
        lock.lock();
        next = m_rosters;
        for (auto& [pool, roster] : next) {
            std::erase_if(roster, [&](const auto& entry) { return gone.contains(entry.first); });
        }
        publish(std::move(next), {});
        lock.unlock();
    }
    for (const auto& [name, since] : missing) {
        if (now() > since + std::chrono::days{7} && !cluster.here.is_backup) {
            remove_deleted_user(cluster, name, "because there has been no such user for a week");
        }
    }
}

void Membership::reconcile_all(const Cluster& cluster) {
    if (!cluster.needs_accounts()) {
        return;
    }
    const auto snapshot = read_file(paths::cluster_snapshot());
    const People everyone = slurm::load_people(slurm::Database());
    NameServiceCache directory;
    // Someone whose association an admin deleted is known only from the roster. slurmdbd may have another of a user's
    // names.
    const auto with_roster = [&](People people, const std::string& name) {
        std::set<Uid> named;
        for (const auto& entry : people) {
            if (const auto& user = directory.user(entry.first)) {
                named.insert(user->uid);
            }
        }
        for (const auto& [uid, user_class] : roster(name)) {
            if (!named.contains(uid) && directory.user(uid)) {
                people.try_emplace(directory.user(uid)->name);
            }
        }
        return people;
    };
    std::vector<Batch> batches;
    std::exception_ptr failure; // one project's missing group must not hold up the others
    for (const Pool& pool : cluster.pools) {
        People people = everyone;
        choose_people_to_reconcile(pool, people);
        try {
            batches.push_back(batch_for(pool, with_roster(std::move(people), pool.policy.pool), directory));
        } catch (const Error&) {
            failure = std::current_exception();
        }
    }
    if (const auto common = cluster.common_account(); !common.empty()) {
        batches.push_back(batch_for(cluster, with_roster(everyone, common), directory));
    }
    // Rounds under a policy that has since been replaced would undo those under the new one.
    if (const std::lock_guard lock(m_writing); read_file(paths::cluster_snapshot()) == snapshot) {
        reconcile(cluster, std::move(batches), {}, "");
    }
    if (failure) {
        std::rethrow_exception(failure);
    }
    drop_deleted_users(cluster, everyone, directory);
}

} // namespace burro
