#include "membership.hpp"

#include "burro/host/file.hpp"
#include "burro/host/log.hpp"
#include "burro/host/paths.hpp"
#include "burro/host/project.hpp"
#include "burro/host/published.hpp"
#include "burro/host/users.hpp"
#include "burro/policy/snapshot.hpp"
#include "burro/slurm/associations.hpp"
#include "burro/slurm/controller.hpp"

#include <algorithm>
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
    if (settle_enrolment(pool, person).remove.empty()) {
        return settle_enrolment(pool, person);
    }
    for (const auto& job : slurm::load_queue_of(person.uid)) {
        person.accounts_with_jobs.push_back(job.account);
    }
    auto change = settle_enrolment(pool, person);
    // Until the plugin has the new class, it still sends jobs to the old account.
    if (const auto listed = roster.find(person.uid);
        change.user_class && listed != roster.end() && listed->second != change.user_class) {
        change.remove.clear();
    }
    return change;
}

auto rules_of(const Pool& pool) {
    return [&pool](Person& person, const Roster& roster) {
        const auto change = decide(pool, person, roster);
        const auto is_ours = [&](const std::string& account) { return pool.class_of_account(account).has_value(); };
        return Membership::Outcome{change, std::ranges::any_of(person.accounts_with_jobs, is_ours)};
    };
}

auto rules_of(const Cluster& cluster) {
    return [&cluster](const Person& person, const Roster&) {
        return Membership::Outcome{settle_common_account(cluster, person)};
    };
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

void Membership::publish(const std::string& name, const Roster& roster) {
    Rosters next = m_rosters; // only we write it, under m_writing
    next[name] = roster;
    if (const auto text = encode_snapshot(next); read_file(paths::roster_snapshot) != text) {
        write_atomically(paths::roster_snapshot, text, 0600);
    }
    const std::lock_guard lock(m_reading);
    m_rosters = std::move(next);
}

std::vector<Membership::Outcome> Membership::settle_people(const std::string& roster_name,
                                                           const Policy::Project& project, People people,
                                                           const Decide& decide) {
    look_up_people(project, people);
    const std::lock_guard lock(m_writing);
    std::optional<slurm::Database> database(std::in_place);
    auto stored = slurm::load_people(*database, people.size() == 1 ? Strings{people.begin()->first} : Strings{});
    Roster next = roster(roster_name);
    std::vector<Outcome> outcomes;
    for (auto& [name, person] : people) {
        person.accounts = stored[name].accounts;
        person.default_account = stored[name].default_account;
        try {
            const Outcome outcome = decide(person, next);
            const EnrolmentChange& change = outcome.change;
            if (change.changes_accounts()) {
                slurm::change_enrolment(*database, name, change);
                log("{}: added to [{}], removed from [{}]", name, change.add, join(change.remove, ", "));
            }
            if (change.user_class) {
                next[person.uid] = *change.user_class;
            } else {
                next.erase(person.uid);
            }
            outcomes.push_back(outcome);
        } catch (const Error& error) {
            if (people.size() == 1) {
                throw;
            }
            log("{}: {}", name, error.what());
            database.emplace(); // drops the half-made change
        }
    }
    publish(roster_name, next);
    return outcomes;
}

Membership::Outcome Membership::settle_one(const std::string& roster_name, const Policy::Project& project,
                                           const std::string& user, Person::Wish wish, const Decide& decide) {
    const auto outcomes = settle_people(roster_name, project, {{user, Person{.wish = wish}}}, decide);
    if (outcomes.empty()) {
        throw Error("there is no user called '{}'", printable(user));
    }
    if (!outcomes.front().change.add.empty()) {
        await_controller(user, outcomes.front().change.add);
    }
    return outcomes.front();
}

Membership::Outcome Membership::settle(const Pool& pool, const std::string& user, Person::Wish wish) {
    return settle_one(pool.policy.pool, pool.policy.project, user, wish, rules_of(pool));
}

Membership::Outcome Membership::settle(const Cluster& cluster, const std::string& user, Person::Wish wish) {
    return settle_one(cluster.common_account(), {}, user, wish, rules_of(cluster));
}

void Membership::settle_all(const Cluster& cluster) {
    if (!cluster.needs_accounts()) {
        return;
    }
    const People everyone = slurm::load_people(slurm::Database());
    // Someone whose association an admin deleted is known only from the roster.
    const auto with_roster = [&](People people, const std::string& name) {
        for (const auto& [uid, user_class] : roster(name)) {
            if (const auto user = find_user(uid)) {
                people.try_emplace(user->name);
            }
        }
        return people;
    };
    // One project's missing group must not hold up the others.
    std::exception_ptr failure;
    for (const Pool& pool : cluster.pools) {
        try {
            People people = everyone;
            choose_people_to_settle(pool, people);
            settle_people(pool.policy.pool, pool.policy.project, with_roster(people, pool.policy.pool), rules_of(pool));
        } catch (const Error&) {
            failure = std::current_exception();
        }
    }
    if (const auto common = cluster.common_account(); !common.empty()) {
        settle_people(common, {}, with_roster(everyone, common), rules_of(cluster));
    }
    if (failure) {
        std::rethrow_exception(failure);
    }
}

} // namespace burro
