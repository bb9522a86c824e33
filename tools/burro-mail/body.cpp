#include "body.hpp"

#include "burro/efficiency/measured_usage.hpp"
#include "burro/report/lookup.hpp"
#include "burro/report/mail.hpp"
#include "burro/slurm/live_jobs.hpp"

#include <sys/wait.h>

#include <algorithm>
#include <cstdlib>
#include <thread>

namespace burro {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

std::string variable(const char* name) {
    return shortened(or_empty(std::getenv(name)));
}

bool lacks_summary(const JobReport& report) {
    if (spans_nodes(report.job)) {
        return report.job.start && report.job.admin_comment.empty();
    }
    return report.job.cpus > 0 && report.usage.source == UsageSource::slurm &&
           slurm::local_settings().tracks_with_cgroups;
}

/// slurmctld sends mail before it tells slurmdbd, and a killed job's processes have yet to end.
FoundReports final_reports(const JobName& name) {
    const auto start = Clock::now();
    auto deadline = start + 90s;
    for (auto pause = 200ms;; pause = std::min(pause * 5 / 4, 3000ms)) {
        std::this_thread::sleep_for(pause);
        auto found = find_reports(name);
        if (found.recorded && std::ranges::none_of(found.reports, lacks_summary)) {
            return found;
        }
        if (found.recorded || !found.database_answered) {
            deadline = std::min(deadline, Clock::now() + 10s);
        }
        if (Clock::now() >= deadline) {
            return found;
        }
    }
}

std::string exit_code(const FoundReports& found) {
    int worst = 0;
    for (const auto& report : found.reports) {
        worst = std::max(worst, report.job.wait_status);
    }
    // Slurm's marks for "out of memory" and the like are no real signals.
    const bool signalled = WIFSIGNALED(worst) && WTERMSIG(worst) <= 64;
    return fmt::format(
        "{}{}", signalled ? fmt::format("killed by signal {}", WTERMSIG(worst)) : std::to_string(WEXITSTATUS(worst)),
        found.is_array() ? " (the highest)" : "");
}

} // namespace

std::string mail_body(std::string_view subject, const std::optional<Pool>& pool) {
    const auto event = variable("SLURM_JOB_MAIL_TYPE");
    // Only the start of the subject, which is Slurm's own, tells a task's mail from its array's.
    const bool whole_array = subject.starts_with("Slurm Array Summary ");
    const auto id = whole_array ? variable("SLURM_ARRAY_JOB_ID")
                    : subject.starts_with("Slurm Array Task ")
                        ? variable("SLURM_ARRAY_JOB_ID") + '_' + variable("SLURM_ARRAY_TASK_ID")
                        : variable("SLURM_JOB_ID");
    ReportRows rows{{"Name", variable("SLURM_JOB_NAME")},
                    {"User", variable("SLURM_JOB_USER")},
                    {"Group", variable("SLURM_JOB_GROUP")}};
    std::string remark = fmt::format("To see how it is doing, run: promseff -j {}", id);
    if (event == "Ended" || event == "Failed" || event == "Requeued") {
        try {
            const auto found = final_reports(typed_job_name(id));
            rows.emplace_back("Exit code", exit_code(found));
            return found.text(pool, rows);
        } catch (const std::exception& error) {
            remark = fmt::format("There is no report yet ({}). Later, run: promseff -j {}", error.what(), id);
        }
    }
    if (id.empty()) {
        return shortened(subject) + '\n';
    }
    rows.emplace_back("Cluster", variable("SLURM_CLUSTER_NAME"));
    rows.emplace_back("Partition", variable("SLURM_JOB_PARTITION"));
    std::string body = fmt::format("{} {}: {}\n\n", whole_array ? "Array" : "Job", id, event);
    for (const auto& [name, value] : rows) {
        body += fmt::format("{:<11}{}\n", name + ':', value);
    }
    return fmt::format("{}\n{}\n", body, remark);
}

} // namespace burro
