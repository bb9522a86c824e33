#pragma once

#include "burro/base/ids.hpp"
#include "burro/policy/policy.hpp"
#include "burro/policy/priority.hpp"

#include <map>

namespace burro {

/// Everyone on a `public` or `project` machine is a member.
enum class UserClass { member, external };

/// The enrolled users.
using Roster = std::map<Uid, UserClass>;

/// By pool.
using Rosters = std::map<std::string, Roster, std::less<>>;

unsigned total(const GpuCounts& gpus);

/// Generic resources other than GPUs, and licences as "license/NAME".
using Counts = std::map<std::string, std::uint64_t, std::less<>>;

/// What the node offers to jobs, and how the site's Slurm gives it out.
struct Machine {
    std::string name;
    unsigned cpus = 0;
    Bytes memory;
    GpuCounts gpus;
    Counts other_gres;
    unsigned threads_per_core = 1; ///< Slurm gives a job whole cores.
    bool one_task_per_core = false;
    bool counts_threads = false; ///< CR_CPU: a job is charged only for the threads that it asks for.
    std::optional<unsigned> default_cpus_per_gpu;
    std::optional<Bytes> default_memory_per_gpu;
    std::optional<Bytes> max_memory_per_cpu; ///< A job that asks for more gets more CPUs.
};

/// A policy applied to one node. Every name and limit that follows from the two is defined here.
struct Pool {
    Policy policy;
    Machine machine;
    PriorityScale priorities;
    bool has_gang_scheduler = false; ///< The cluster has, be it for this pool or for the site.

    std::map<Uid, PersonalLimits> exceptions; ///< The policy's `users`, as far as they exist.
    std::string qos_suffix;                   ///< As in Cluster.

    [[nodiscard]] bool has_external_users() const { return policy.profile == Profile::open_project; }
    [[nodiscard]] bool uses_gang() const { return has_external_users() && policy.sharing == Sharing::timeslice; }
    [[nodiscard]] bool uses_weights() const { return has_external_users() && policy.sharing == Sharing::weighted; }

    [[nodiscard]] std::string account(UserClass user) const;
    /// The class behind an account of this pool, under any profile.
    [[nodiscard]] std::optional<UserClass> class_of_account(std::string_view account) const;

    [[nodiscard]] std::string batch_qos(UserClass user) const;
    [[nodiscard]] std::string long_qos() const { return policy.pool + "-long" + qos_suffix; }
    [[nodiscard]] std::string interactive_qos() const { return policy.pool + "-interactive" + qos_suffix; }
    /// The partition QOS that keeps external jobs to the CPUs that are left.
    [[nodiscard]] std::string cores_qos() const { return policy.pool + "-cores" + qos_suffix; }

    /// Under weighted sharing, external jobs have a partition of their own, which overlaps the members'.
    [[nodiscard]] std::string batch_partition(UserClass user) const;
    [[nodiscard]] std::string external_partition() const { return policy.batch.partition + "-ext"; }
    /// The gang scheduler would slice a shared partition, so under it there is one for each layer.
    [[nodiscard]] Strings interactive_partitions() const;
    /// All that it can have, whatever the sharing is now.
    [[nodiscard]] Strings partitions() const;
    /// The name by which users know one of them: that of `batch` or of `interactive`.
    [[nodiscard]] const std::string& shown_partition(std::string_view partition) const;
    [[nodiscard]] bool is_interactive(std::string_view partition) const;
    [[nodiscard]] bool is_batch(std::string_view partition) const;
    [[nodiscard]] bool has_partition(std::string_view name) const { return is_batch(name) || is_interactive(name); }

    /// Whether a member's job may end an external one that has so many GPUs.
    [[nodiscard]] bool may_reclaim(unsigned gpus) const { return gpus > 0 || policy.memory.reclaim; }

    /// The limit of a batch job with no QOS.
    [[nodiscard]] Seconds batch_time_limit(UserClass user) const;
    /// Those of the user's class, with any exception that holds at that time.
    [[nodiscard]] PersonalLimits limits_of(Uid user, UserClass user_class, Timestamp at) const;
    /// Whether the policy gives anyone a time limit of their own, or has done.
    [[nodiscard]] bool has_personal_times() const { return longest_personal_time() > Seconds{}; }
    [[nodiscard]] Seconds longest_personal_time() const;
    /// Nothing where memory is not tracked.
    [[nodiscard]] std::optional<Bytes> default_memory_per_cpu() const;
    /// The most that one member's job, or all external jobs together, may hold.
    [[nodiscard]] Bytes memory_limit(UserClass user) const;
};

} // namespace burro
