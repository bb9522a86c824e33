#pragma once

#include "burro/policy/enrolment.hpp"

#include <mutex>

namespace burro {

/// Keeps the associations in slurmdbd, and the roster that the plugin reads, in line with the policy and
/// the Unix groups. It is their only writer. Safe to call from many threads.
class Membership {
public:
    Membership();

    struct Outcome {
        EnrolmentChange change;
        bool has_jobs = false; ///< In one of the pool's accounts.
    };

    /// Settles one user, and returns once slurmctld would accept their job.
    Outcome settle(const Pool& pool, const std::string& user, Person::Wish wish);

    /// Settles every enrolled user. While there is none, it takes in all who have any account on the cluster.
    void settle_all(const Pool& pool);

    [[nodiscard]] Roster roster() const;

private:
    using People = std::map<std::string, Person>;
    std::vector<Outcome> settle_people(const Pool& pool, People people);
    void publish(const Roster& roster);

    std::mutex m_writing; ///< Never held during a name service look-up, which may hang.
    mutable std::mutex m_reading;
    Roster m_roster;
};

} // namespace burro
