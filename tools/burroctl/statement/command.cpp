#include "../commands.hpp"
#include "burro/base/error.hpp"
#include "burro/host/users.hpp"
#include "burro/ipc/published.hpp"
#include "burro/report/usage_sources.hpp"
#include "burro/slurm/privacy.hpp"
#include "tally.hpp"

namespace burro {
namespace {

const Pool& chosen_pool(const Cluster& cluster, const std::string& name) {
    Strings names;
    for (const auto& pool : cluster.pools) {
        if (pool.policy.pool == name || (name.empty() && cluster.pools.size() == 1)) {
            return pool;
        }
        names.push_back(pool.policy.pool);
    }
    if (names.empty()) {
        throw Error(
            "the policy has no pool, so nothing is lent; `rseff --since 30d --group-by user` shows what users had");
    }
    throw UsageError("name a pool with --pool: {}", join(names, ", "));
}

} // namespace

int run_statement(const StatementOptions& options) {
    const Cluster cluster = applied_cluster();
    const Pool& pool = chosen_pool(cluster, options.pool);
    const Timestamp since = accounting::parse_time(options.since);
    const Timestamp until = options.until.empty() ? now() : std::min(now(), accounting::parse_time(options.until));
    if (since >= until) {
        throw UsageError("--since must be before --until, and in the past");
    }
    if (!slurm::sees_all_jobs(current_uid())) {
        throw Error(
            "Slurm shows you only your own jobs (PrivateData=jobs), or did not answer. Ask an admin to run this");
    }
    Tally tally(pool, since, until);
    read_usage({.since = since, .until = until, .partitions = pool.partitions()},
               [&](const JobReport& report) { tally.add(report.job, report.usage); });
    const auto format = options.json ? statement_json : options.html ? statement_html : statement_text;
    fmt::print("{}", format(tally.finish()));
    return 0;
}

} // namespace burro
