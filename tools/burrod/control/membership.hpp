#pragma once

#include "burro/policy/enrolment.hpp"

#include <functional>
#include <mutex>

namespace burro {

/// Keeps the associations in slurmdbd, and the rosters that the plugin reads, in line with the policy and
/// the Unix groups. It is their only writer. Safe to call from many threads.
class Membership {
public:
    Membership();

    struct Outcome {
        EnrolmentChange change;
        bool has_jobs = false; ///< In one of the pool's accounts.
    };

    /// Each of these settles one user, and returns once slurmctld would accept their job.
    Outcome settle(const Pool& pool, const std::string& user, Person::Wish wish);
    /// The cluster must have a common account.
    Outcome settle(const Cluster& cluster, const std::string& user, Person::Wish wish);

    /// Settles every enrolled user. While a pool has none, it takes in all who have any account on the cluster.
    void settle_all(const Cluster& cluster);

    /// Of a pool, or of the common account.
    [[nodiscard]] Roster roster(const std::string& name) const;
    /// By the name of each roster that has the user.
    [[nodiscard]] std::map<std::string, UserClass> classes_of(Uid user) const;

private:
    using People = std::map<std::string, Person>;
    using Decide = std::function<Outcome(Person&, const Roster&)>;

    Outcome settle_one(const std::string& roster_name, const Policy::Project& project, const std::string& user,
                       Person::Wish wish, const Decide& decide);
    std::vector<Outcome> settle_people(const std::string& roster_name, const Policy::Project& project, People people,
                                       const Decide& decide);
    void publish(const std::string& name, const Roster& roster);

    std::mutex m_writing; ///< Never held during a name service look-up, which may hang.
    mutable std::mutex m_reading;
    Rosters m_rosters;
};

} // namespace burro
