#include "depositor.hpp"

#include "burro/host/log.hpp"
#include "burro/slurm/accounting.hpp"
#include "burro/slurm/admin_comment.hpp"

#include <thread>

namespace burro {
namespace {

using namespace std::chrono_literals;
using accounting::JobRecord;

std::multimap<JobId, JobRecord> runs_of(const std::vector<Measurement>& measurements) {
    accounting::JobQuery query;
    for (const auto& measurement : measurements) {
        query.ids.push_back(measurement.job);
    }
    std::mutex mutex;
    std::multimap<JobId, JobRecord> runs;
    accounting::read_jobs(query, [&](JobRecord& run) {
        const std::scoped_lock lock(mutex);
        runs.emplace(run.id, std::move(run));
        return accounting::Next::done;
    });
    return runs;
}

const JobRecord* find_run(const Measurement& measurement, const std::multimap<JobId, JobRecord>& runs) {
    const JobRecord* nearest = nullptr;
    for (auto [entry, end] = runs.equal_range(measurement.job); entry != end; ++entry) {
        const auto gap = mismatch(measurement, entry->second);
        if (gap && (nearest == nullptr || gap < mismatch(measurement, *nearest))) {
            nearest = &entry->second;
        }
    }
    return nearest;
}

bool is_overdue(const Measurement& measurement) {
    const auto lasted = measurement.usage.running_time.value_or(0s) + measurement.usage.suspended_time.value_or(0s);
    return now() - measurement.began > lasted + std::chrono::days{7};
}

/// A summary leaves the spool only in a later pass, which finds it in place. Returns whether it wrote one.
bool make_pass(Spool& spool) {
    const auto measurements = spool.waiting();
    const auto runs = runs_of(measurements);
    std::optional<slurm::Database> database;
    for (const auto& measurement : measurements) {
        const auto* run = find_run(measurement, runs);
        const auto plan = run != nullptr ? plan_summary(measurement, *run) : SummaryPlan{};
        try {
            if (plan.action == SummaryPlan::Action::done) {
                spool.remove(measurement);
            } else if (plan.action == SummaryPlan::Action::write) {
                accounting::set_summary(database ? *database : database.emplace(), *run, plan.comment);
                // At once, because an open change locks the row against slurmctld's own.
                database->commit();
            } else if (plan.action == SummaryPlan::Action::leave_alone || is_overdue(measurement)) {
                // It stays in the spool while the disk is full, and holds up no other.
                try_or_log(fmt::format("job {}", raw(measurement.job)), [&] { spool.set_aside(measurement); });
            }
        } catch (const slurm::DatabaseRefusal& error) {
            log("job {}: {}", raw(measurement.job), error.what());
            database.reset();
        }
    }
    return database.has_value();
}

} // namespace

void deposit_for_ever(Spool& spool) {
    // slurmdbd mostly hears of a job's end within this time, and jobs that end together then share a pass.
    constexpr auto shortest = 200ms;
    auto patience = shortest;
    std::string last_failure;
    for (;;) {
        const bool has_new = spool.wait(patience);
        std::this_thread::sleep_for(last_failure.empty() ? shortest : 2s);
        try {
            const bool wrote = make_pass(spool);
            patience = has_new || wrote ? shortest : std::min<std::chrono::milliseconds>(patience * 3 / 2, 30s);
            last_failure.clear();
        } catch (const std::exception& error) {
            if (std::exchange(last_failure, error.what()) != error.what()) {
                log("summaries wait in the spool: {}", error.what());
            }
            patience = std::min<std::chrono::milliseconds>(patience * 2, 10s);
        }
    }
}

} // namespace burro
