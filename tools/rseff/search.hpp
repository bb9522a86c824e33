#pragma once

#include "burro/policy/cluster.hpp"
#include "burro/slurm/accounting.hpp"
#include "options.hpp"

namespace burro::rseff {

/// What the options ask of accounting.
struct Search {
    accounting::JobQuery query;
    /// Every job that the query finds counts, rather than those of the arguments or the directory.
    bool takes_all = false;
    /// The query may hide a job that exists.
    bool is_filtered = false;
    bool reads_steps = true;
    /// sacct's --duplicates: also revoked copies, and older jobs that had the same id.
    bool duplicates = false;
    std::optional<Strings> states;
    Strings not_states;
    /// Where partitions matter: a pool's `batch` stands for its external partition too.
    std::optional<Cluster> cluster;

    [[nodiscard]] bool shows(std::string_view state) const {
        return (!states || contains(*states, state)) && !contains(not_states, state);
    }
};

/// Throws UsageError.
Search make_search(const Options& options);

} // namespace burro::rseff
