#pragma once

#include "burro/base/ids.hpp"
#include "burro/policy/policy.hpp"

#include <map>

namespace burro {

/// Everyone on a `public` or `project` machine is a member.
enum class UserClass { member, external };

/// The enrolled users.
using Roster = std::map<Uid, UserClass>;

/// By pool.
using Rosters = std::map<std::string, Roster, std::less<>>;

unsigned total(const GpuCounts& gpus);

/// What the node offers to jobs.
struct Machine {
    std::string name;
    unsigned cpus = 0;
    Bytes memory;
    GpuCounts gpus;
};

/// A policy applied to one node. Every name and limit that follows from the two is defined here.
struct Pool {
    Policy policy;
    Machine machine;

    [[nodiscard]] bool has_external_users() const { return policy.profile == Profile::open_project; }
    [[nodiscard]] bool uses_gang() const { return has_external_users() && policy.sharing == Sharing::timeslice; }
    [[nodiscard]] bool uses_weights() const { return has_external_users() && policy.sharing == Sharing::weighted; }

    [[nodiscard]] std::string account(UserClass user) const;
    /// The class behind an account of this pool, under any profile.
    [[nodiscard]] std::optional<UserClass> class_of_account(std::string_view account) const;

    [[nodiscard]] std::string batch_qos(UserClass user) const;
    [[nodiscard]] std::string long_qos() const { return policy.pool + "-long"; }
    [[nodiscard]] std::string interactive_qos() const { return policy.pool + "-interactive"; }
    /// The partition QOS that counts every batch job's CPUs.
    [[nodiscard]] std::string cores_qos() const { return policy.pool + "-cores"; }

    /// Under weighted sharing, external jobs have a partition of their own, of a lower tier.
    [[nodiscard]] std::string batch_partition(UserClass user) const;
    [[nodiscard]] std::string lower_partition() const { return policy.batch.partition + "-ext"; }
    /// Gang scheduling would slice a shared partition, so an open project has one for each layer.
    [[nodiscard]] Strings interactive_partitions() const;
    /// With the lower one, whatever the sharing is now.
    [[nodiscard]] Strings partitions() const;
    [[nodiscard]] bool is_interactive(std::string_view partition) const;
    [[nodiscard]] bool is_batch(std::string_view partition) const;
    [[nodiscard]] bool has_partition(std::string_view name) const { return is_batch(name) || is_interactive(name); }

    /// The limit of a batch job with no QOS.
    [[nodiscard]] Seconds batch_time_limit(UserClass user) const;
    /// Nothing where memory is not tracked.
    [[nodiscard]] std::optional<Bytes> default_memory_per_cpu() const;
    /// The most that one member's job, or all external jobs together, may hold.
    [[nodiscard]] Bytes memory_limit(UserClass user) const;
};

} // namespace burro
