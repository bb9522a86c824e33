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

} // namespace

Membership::Membership() {
    try {
        m_roster = published_roster().value_or(Roster{});
    } catch (const Error& error) {
        log("{}", error.what());
    }
}

Roster Membership::roster() const {
    const std::lock_guard lock(m_reading);
    return m_roster;
}

void Membership::publish(const Roster& roster) {
    if (const auto text = encode_snapshot(roster); read_file(paths::roster_snapshot) != text) {
        write_atomically(paths::roster_snapshot, text, 0600);
    }
    const std::lock_guard lock(m_reading);
    m_roster = roster;
}

std::vector<Membership::Outcome> Membership::settle_people(const Pool& pool, People people) {
    look_up_people(pool.policy.project, people);
    const std::lock_guard lock(m_writing);
    std::optional<slurm::Database> database(std::in_place);
    auto stored = slurm::load_people(*database, people.size() == 1 ? Strings{people.begin()->first} : Strings{});
    Roster next = roster();
    std::vector<Outcome> outcomes;
    for (auto& [name, person] : people) {
        person.accounts = stored[name].accounts;
        person.default_account = stored[name].default_account;
        try {
            const auto change = decide(pool, person, next);
            if (change.changes_accounts()) {
                slurm::change_enrolment(*database, name, change);
                log("{}: added to [{}], removed from [{}]", name, change.add, join(change.remove, ", "));
            }
            if (change.user_class) {
                next[person.uid] = *change.user_class;
            } else {
                next.erase(person.uid);
            }
            const auto is_ours = [&](const std::string& account) { return pool.class_of_account(account).has_value(); };
            outcomes.push_back({change, std::ranges::any_of(person.accounts_with_jobs, is_ours)});
        } catch (const Error& error) {
            if (people.size() == 1) {
                throw;
            }
            log("{}: {}", name, error.what());
            database.emplace(); // drops the half-made change
        }
    }
    publish(next);
    return outcomes;
}

Membership::Outcome Membership::settle(const Pool& pool, const std::string& user, Person::Wish wish) {
    const auto outcomes = settle_people(pool, {{user, Person{.wish = wish}}});
    if (outcomes.empty()) {
        throw Error("there is no user called '{}'", printable(user));
    }
    if (!outcomes.front().change.add.empty()) {
        await_controller(user, outcomes.front().change.add);
    }
    return outcomes.front();
}

void Membership::settle_all(const Pool& pool) {
    People people = slurm::load_people(slurm::Database());
    choose_people_to_settle(pool, people);
    // Someone whose association an admin deleted is known only from the roster.
    for (const auto& [uid, user_class] : roster()) {
        if (const auto user = find_user(uid)) {
            people.try_emplace(user->name);
        }
    }
    settle_people(pool, std::move(people));
}

} // namespace burro
