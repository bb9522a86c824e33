#pragma once

#include <cstdint>
#include <optional>

// The order of a pool's jobs. It is set on each job, so the site's own weights stay as they are.
namespace burro {

/// From last to first. Fair share and age only order the jobs of one rank.
enum class Rank {
    low, ///< External jobs, and --qos=long.
    low_gpu,
    normal,
    normal_gpu,
    overdue, ///< A member's CPU job that has let GPU jobs go first for long enough.
    interactive,
    interactive_gpu,
    // `burrod control` lends a job one of these two for a few seconds.
    claimant, ///< External jobs are making room for it.
    backfilled,
};

/// The part of a job's record that sets its place.
struct JobPriority {
    std::uint32_t total = 0; ///< 0 for a held job.
    std::int64_t site_factor = 0;
    std::int64_t nice = 0;
};

/// Turns ranks into Slurm's numbers.
struct PriorityScale {
    /// --nice counts up to this, so it never takes a job below a lower class.
    static constexpr int largest_nice = 1'000'000;
    /// The most that fair share, age and size may add while the ranks still fit into a site factor.
    static constexpr std::uint32_t largest_spread = 250'000'000;
    /// Slurm forgets a fixed priority when the job is released. With this, it then comes last until it has one again.
    static constexpr int nice_of_released = 2'147'483'000;

    /// The rank is the job's whole priority, as under priority/basic. Otherwise it is its site factor.
    bool is_fixed = false;
    std::uint32_t spread = 0; ///< What the site's weights can add to one job and not to another.

    [[nodiscard]] std::uint32_t value_of(Rank rank) const;
    /// Nothing if the job has none of ours.
    [[nodiscard]] std::optional<Rank> rank_of(const JobPriority& job) const;
    /// The job's priority if it had this rank. One that an admin has fixed stays.
    [[nodiscard]] std::int64_t total_at(Rank rank, const JobPriority& job) const;
};

} // namespace burro
