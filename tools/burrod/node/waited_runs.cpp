#include "waited_runs.hpp"

#include "burro/host/log.hpp"
#include "burro/ipc/paths.hpp"
#include "burro/measure/node_figures.hpp"
#include "burro/slurm/live_jobs.hpp"

#include <algorithm>

namespace burro {
namespace {

using namespace std::chrono_literals;

/// The last measurement, once the run has ended.
std::optional<Measurement> final_measurement(const Run& run) {
    auto measurement = waited_measurement(run, Measurement::Stage::ended);
    for (const auto& job : slurm::load_job_records(run.job)) {
        if (job.is_live() && mismatch(measurement, job)) {
            return std::nullopt;
        }
    }
    return measurement;
}

/// The end of a run mostly follows that of its last step. A step stays open for ever if its slurmstepd is killed.
Instant::duration pause_between_checks(const Run& run) {
    return run.open_steps > 0 ? 1h : std::min<Instant::duration>((instant() - run.last_read) / 4, 30s);
}

} // namespace

std::map<Path, Run> waited_runs() {
    std::map<Path, Run> runs;
    for (const auto& entry : std::filesystem::directory_iterator(paths::runs_dir())) {
        if (entry.path().extension() != RunFile::waited_extension) {
            continue;
        }
        try_or_log(entry.path().native(), [&] {
            const auto file = RunFile::open(entry.path(), RunFile::IfMissing::give_nothing);
            if (const auto run = file ? file->update([](Run& /*run*/) {}) : Run{}; run.job != JobId{}) {
                runs.emplace(entry.path(), run);
            }
        });
    }
    return runs;
}

Measurement waited_measurement(const Run& run, Measurement::Stage stage) {
    Measurement measurement{run.job, run.owner, run.began, run.usage(instant()), stage};
    // Only the batch step tells how long the run took.
    if (stage == Measurement::Stage::ended && !run.end) {
        measurement.usage.running_time.reset();
    }
    return measurement;
}

void WaitedRunKeeper::update(const std::map<Path, Run>& runs) {
    std::erase_if(m_last_checks, [&](const auto& entry) { return !runs.contains(entry.first); });
    for (const auto& [file, run] : runs) {
        auto& last_check = m_last_checks.try_emplace(file, instant()).first->second;
        const bool has_ended = run.end && run.open_steps == 0;
        if (last_check == Instant::max() || (!has_ended && instant() - last_check < pause_between_checks(run))) {
            continue;
        }
        last_check = instant();
        if (auto last = has_ended ? waited_measurement(run, Measurement::Stage::ended) : final_measurement(run)) {
            m_spool->add(std::move(*last), file);
            last_check = Instant::max();
        }
    }
}

} // namespace burro
