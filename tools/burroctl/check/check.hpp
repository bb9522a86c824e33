#pragma once

#include "burro/host/file.hpp"
#include "burro/policy/pool.hpp"

// The tests of `burroctl check`. Each looks at the live machine, and changes nothing.
namespace burro {

struct Problem {
    /// In rising order.
    enum class Level { warning, unknown, failure };

    std::string what;
    std::string mend;
    Level level = Level::failure;
};

using Problems = std::vector<Problem>;

Problems check_slurm(const Pool& pool);
Problems check_plugins(const Pool& pool);
Problems check_partitions(const Pool& pool);
Problems check_submissions(const Pool& pool);
Problems check_port(const Pool& pool);
Problems check_summaries(const Pool& pool);

Problems check_logins(const Pool& pool);
Problems check_gpus(const Pool& pool);
Problems check_escapes(const Pool& pool);
Problems check_containers(const Pool& pool);
Problems check_reboots(const Pool& pool);
Problems check_quotas(const Pool& pool);
Problems check_cards(const Pool& pool);

inline std::string some_of(const Strings& items) {
    return some_of(items, 8, "; ");
}

} // namespace burro
