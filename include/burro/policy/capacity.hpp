#pragma once

#include "burro/policy/machine_rules.hpp"
#include "burro/policy/sorted_queue.hpp"

#include <memory>

// The one answer to "does this job fit?", for backfilling, reclaim, `status` and `why`.
namespace burro {

struct Resources {
    unsigned cpus = 0;
    Bytes memory;
    unsigned gpus = 0;

    Resources& operator+=(const Resources& other);
    /// Stops at zero.
    Resources operator-(const Resources& other) const;
    bool operator==(const Resources&) const = default;
};

Resources resources_of(const QueuedJob& job);

/// The most that one user's running jobs may hold together, in an account or in a QOS.
struct OwnerLimit {
    std::optional<Uid> owner; ///< Nothing for each user.
    std::string account;
    std::string qos;
    Resources most{~0U, Bytes{~std::uint64_t{}}, ~0U};
    unsigned most_jobs = ~0U;

    [[nodiscard]] bool covers(const QueuedJob& job) const {
        return owner.value_or(job.owner) == job.owner && (account.empty() ? job.qos == qos : job.account == account);
    }
};

/// A pool at one moment.
struct PoolState {
    const Pool& pool;
    const Queue& queue; ///< The jobs that the user may see.
    Timestamp now;
    std::vector<Reservation> reservations;
    Counts free_licences; ///< One that is not listed counts as free.
    std::vector<OwnerLimit> owner_limits;
    std::optional<Reboot> reboot;
    std::string outage; ///< Why the node starts no job, as in "drained: new disk". Empty if it does.
    /// All that is held on the node, where PrivateData may hide the holders.
    std::optional<Resources> held_in_private;

    /// The CPUs that reservations keep from the job, if it starts at that time.
    [[nodiscard]] unsigned reserved_cpus(const QueuedJob& job, Timestamp start) const;
};

/// One of the amounts that Slurm checks before it starts a job in the pool.
struct Limit {
    enum class Kind {
        member_cpus, ///< Members' batch jobs never share a core.
        unused_cpus, ///< An external job gets only what no other job has.
        layer_cpus,  ///< An interactive job must fit into one layer.
        memory,
        external_memory,
        gpus,
        other,
    };

    Kind kind{};
    std::string name; ///< Of a GPU model, another generic resource or a licence.

    [[nodiscard]] bool is_cpus() const { return kind < Kind::memory; }
};

/// A number for each Limit of a node. Memory is in MiB.
using Amounts = std::vector<std::int64_t>;

/// What one job needs to be free, and what it then takes. A member's job takes unused CPUs, but needs none.
struct Footprint {
    Amounts needs;
    Amounts takes;
    std::int64_t layer_cpus = 0;      ///< In any one layer.
    std::optional<std::size_t> layer; ///< The limit from which they were taken.
};

/// What is free on a pool's node. An amount is negative where jobs share it.
class NodeCapacity {
public:
    /// What the `running` jobs leave.
    NodeCapacity(const PoolState& pool_state, const Jobs& running);

    [[nodiscard]] const std::vector<Limit>& limits() const { return m_node->limits; }
    [[nodiscard]] const Amounts& free() const { return m_free; }
    [[nodiscard]] Footprint footprint_of(const QueuedJob& job) const;

    /// How much more of one limit the job needs; zero or less if there is enough.
    [[nodiscard]] std::int64_t shortfall(const Footprint& job, std::size_t limit, unsigned reserved_cpus = 0) const;
    [[nodiscard]] bool fits(const Footprint& job, unsigned reserved_cpus = 0) const;
    /// The largest job of a kind that fits.
    [[nodiscard]] Resources room_for(JobKind kind) const;

    /// The first layer of `interactive`, from 0, that has room for the job; or else the last.
    [[nodiscard]] std::size_t layer_for(const Footprint& job) const;

    /// Notes in `job` the layer that it gets, if it has none yet.
    void take(Footprint& job);
    void release(const Footprint& job);

private:
    /// What copies have in common.
    struct Node {
        const Pool& pool;
        std::vector<Limit> limits;
        std::map<JobId, std::size_t> layers; ///< Of the running interactive jobs.
    };

    [[nodiscard]] std::size_t emptiest_layer() const;

    std::shared_ptr<const Node> m_node;
    Amounts m_free;
};

} // namespace burro
