#pragma once

#include "burro/host/name_service_cache.hpp"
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

    /// Each of these reconciles one user, and returns once slurmctld would accept their job.
    Outcome reconcile_user(const Cluster& cluster, const Pool& pool, const std::string& user, Person::Request request,
                           const std::string& asker);
    /// The cluster must have a common account.
    Outcome reconcile_user(const Cluster& cluster, const std::string& user, Person::Request request,
                           const std::string& asker);
    /// Enrols the user wherever they may be. Returns an outcome for each pool, and then for the common account.
    std::vector<Outcome> join_all(const Cluster& cluster, const std::string& user);

    /// Reconciles every enrolled user. While a pool has none, it takes in all who have any account on the cluster.
    void reconcile_all(const Cluster& cluster);

    /// For a name that the name service does not know. False if it has no association that could go.
    bool remove_deleted_user(const Cluster& cluster, const std::string& name, const std::string& why);

    /// Of a pool, or of the common account.
    [[nodiscard]] Roster roster(const std::string& name) const;
    /// By the name of each roster that has the user.
    [[nodiscard]] std::map<std::string, UserClass> classes_of(Uid user) const;

    /// As slurmdbd has it, in the last round that had the user. That spares the name service a whole roster at once.
    [[nodiscard]] std::string name_of(Uid user) const;

private:
    /// Some people, and the rules by which they get one roster's accounts.
    struct Batch {
        std::string roster;
        People people;
        std::function<Outcome(Person&, const Roster&)> decide;
    };
    static Batch batch_for(const Pool& pool, People people, NameServiceCache& directory);
    static Batch batch_for(const Cluster& cluster, People people, NameServiceCache& directory);

    /// The rounds are for `user` alone. Returns an outcome for each.
    std::vector<Outcome> reconcile_one(const Cluster& cluster, const std::string& user, const std::string& asker,
                                       std::vector<Batch> batches);
    /// `only` names the one user of the rounds, whose failure is thrown. Of many, each failure is logged.
    /// The caller holds m_writing.
    std::vector<Outcome> reconcile(const Cluster& cluster, std::vector<Batch> batches, const Strings& only,
                                   const std::string& asker);
    void drop_deleted_users(const Cluster& cluster, const People& everyone, NameServiceCache& directory);
    void publish(Rosters rosters, const std::vector<Batch>& batches);

    std::mutex m_writing; ///< Never held during a name service look-up, which may hang.
    std::map<std::string, Timestamp> m_missing_since;
    mutable std::mutex m_reading;
    Rosters m_rosters;
    std::map<Uid, std::string> m_names;
};

} // namespace burro
