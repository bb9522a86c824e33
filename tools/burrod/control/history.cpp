#include "history.hpp"

#include "burro/base/error.hpp"
#include "burro/ipc/published.hpp"
#include "burro/monitoring/history.hpp"
#include "burro/slurm/accounting.hpp"
#include "burro/slurm/privacy.hpp"

#include <mutex>

namespace burro {

std::string answer_history(Uid caller, const std::string& job) {
    // In turn, so that a crowd of callers costs this daemon, slurmdbd and Prometheus no more than one does.
    static std::timed_mutex turn;
    const std::unique_lock lock(turn, Seconds{10});
    if (!lock) {
        throw Error("too many others are asking Prometheus");
    }
    const JobId id{parse_number<std::uint32_t>(job).value_or(0)};
    auto runs = id == JobId{} ? std::vector<accounting::JobRecord>{} : accounting::read_job(id);
    std::erase_if(runs, [&](const auto& run) { return run.id != id || !run.start; });
    if (runs.empty() || (runs.back().uid != caller && !slurm::sees_all_jobs(caller))) {
        throw Error("accounting has no run of a job {} that you may see", raw(id));
    }
    return encode_history(fetch_history(applied_cluster().policy.prometheus, runs.back()));
}

} // namespace burro
