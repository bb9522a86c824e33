#include "promseff.hpp"

#include "burro/host/log.hpp"
#include "burro/host/users.hpp"
#include "burro/measure/node_client.hpp"

#include <unistd.h>

#include <thread>

namespace burro {
namespace {

/// What one look at the jobs shows.
class Screen {
public:
    explicit Screen(bool json) : m_json(json) {}

    void add(const JobName& name) {
        if (auto report = running_job_report(name.text, m_json ? ReportFormat::json : ReportFormat::text)) {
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

    void add(const FoundReports& found) {
        const auto pool = pool_for_reports();
        if (!m_json) {
            m_parts.push_back(found.text(pool));
        }
        for (const auto& report : found.reports) {
            m_may_change |= !report.job.end;
            if (m_json) {
                m_parts.push_back(report_json(report, pool));
            }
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
        return m_missing.empty() ? 0 : m_missing.front().exit_status();
    }

    [[nodiscard]] bool may_change() const { return m_may_change; }

private:
    bool m_json;
    Strings m_parts;
    std::vector<NoSuchJob> m_missing;
    bool m_may_change = false;
};

Screen look(const PromseffOptions& options) {
    Screen screen(options.json);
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
