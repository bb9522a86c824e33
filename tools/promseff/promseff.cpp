#include "promseff.hpp"

#include "burro/host/log.hpp"
#include "burro/host/users.hpp"
#include "burro/measure/node_client.hpp"
#include "past.hpp"

#include <unistd.h>

#include <thread>

namespace burro {
namespace {

/// What one look at the jobs shows.
class Screen {
public:
    explicit Screen(const PromseffOptions& options) : m_json(options.json), m_history(options.history) {}

    void add(const JobName& name) {
        const auto format = m_json ? ReportFormat::json : ReportFormat::text;
        if (auto report = m_history ? std::nullopt : running_job_report(name.text(), format)) {
            m_parts.push_back(std::move(*report));
            m_may_change = true;
            return;
        }
        try {
            add(find_reports(name));
        } catch (const NoSuchJob& error) {
            m_missing.push_back(error);
        }
    }

    void add(FoundReports found) {
        const auto pool = pool_for_reports(found.reports.front().job.partition);
        PrometheusHistory& past = m_past ? *m_past : m_past.emplace(m_history);
        std::string curves;
        for (auto& report : found.reports) {
            const auto history = past.complete(report);
            m_may_change |= !report.job.end;
            if (m_json) {
                m_parts.push_back(history ? with_curves(report_json(report, pool), *history)
                                          : report_json(report, pool));
            } else if (history) {
                curves += curves_text(report, *history);
            }
        }
        if (!m_json) {
            m_parts.push_back(found.text(pool) + curves);
        }
        // A job that has just ended gets its last figures a moment later.
        m_may_change |= found.database_answered && !found.recorded;
    }

    /// Returns the exit status.
    [[nodiscard]] int print() const {
        fmt::print("{}", join(m_parts, m_json ? "" : "\n"));
        std::fflush(stdout);
        for (const auto& error : m_missing) {
            log("promseff: {}", error.what());
        }
        if (m_parts.empty() && m_missing.empty()) {
            log_line("promseff: you have no running job; for one that has ended, run promseff -j JOB");
        }
        return !m_missing.empty() ? m_missing.front().exit_status() : m_past && m_past->lacks_wanted_curves() ? 1 : 0;
    }

    [[nodiscard]] bool may_change() const { return m_may_change; }

private:
    bool m_json;
    bool m_history;
    std::optional<PrometheusHistory> m_past;
    Strings m_parts;
    std::vector<NoSuchJob> m_missing;
    bool m_may_change = false;
};

Screen look(const PromseffOptions& options) {
    Screen screen(options);
    for (const auto& job : options.jobs) {
        screen.add(job);
    }
    if (options.jobs.empty()) {
        for (auto& report : live_reports_of(current_uid())) {
            screen.add(FoundReports{{std::move(report)}});
        }
    }
    return screen;
}

} // namespace

int run_promseff(const PromseffOptions& options) {
    const bool redraws = options.watch && !options.json && ::isatty(STDOUT_FILENO) != 0;
    for (;;) {
        const auto screen = look(options);
        if (redraws) {
            fmt::print("\033[H\033[2J");
        }
        const int status = screen.print();
        if (!options.watch || !screen.may_change()) {
            return status;
        }
        std::this_thread::sleep_for(Seconds{2});
    }
}

} // namespace burro
