#include "past.hpp"

#include "burro/host/log.hpp"
#include "burro/ipc/control_requests.hpp"
#include "burro/ipc/published.hpp"

#include <algorithm>
#include <array>

namespace burro {
namespace {

/// No report fails for a policy that is missing or damaged.
Policy::Prometheus published_prometheus() {
    try {
        return applied_cluster().policy.prometheus;
    } catch (const std::exception&) {
        return {};
    }
}

std::string line_of(const char* name, const History::Curve& curve) {
    constexpr std::array bars{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    std::string line;
    for (const auto share : curve) {
        line += share ? bars.at(std::min(static_cast<std::size_t>(*share * bars.size()), bars.size() - 1)) : " ";
    }
    const auto most = curve.empty() ? std::nullopt : std::ranges::max(curve);
    return most ? fmt::format("{:<7}{} up to {:.0f}%\n", name, line, *most * 100) : "";
}

std::string list_of(const History::Curve& curve) {
    Strings values;
    for (const auto share : curve) {
        values.push_back(share ? fmt::format("{:.1f}", *share * 100) : "null");
    }
    return '[' + join(values, ",") + ']';
}

} // namespace

PrometheusHistory::PrometheusHistory(bool wants_curves)
    : m_wants_curves(wants_curves), m_prometheus(published_prometheus()) {
    if (wants_curves && m_prometheus.url.empty()) {
        throw Error("--history needs Prometheus, and this site's policy sets no prometheus.url");
    }
}

std::optional<History> PrometheusHistory::complete(JobReport& report) {
    const bool lacks_figures = report.usage.source == UsageSource::slurm;
    if (m_prometheus.url.empty() || m_has_failed || !report.job.start || !(lacks_figures || m_wants_curves)) {
        return std::nullopt;
    }
    try {
        if (m_questions_left-- == 0) {
            throw Error("Prometheus is asked about at most 100 jobs at once");
        }
        History history = m_prometheus.token_file.empty() ? fetch_history(m_prometheus, report.job)
                                                          : control::ask(control::history, report.job.id);
        if (lacks_figures && history.usage) {
            report.usage = *history.usage;
        }
        return m_wants_curves ? std::optional(std::move(history)) : std::nullopt;
    } catch (const Error& error) {
        m_has_failed = true;
        log("promseff: {}", error.what());
        return std::nullopt;
    }
}

std::string curves_text(const JobReport& report, const History& history) {
    const auto lines = line_of("CPU", history.cpu) + line_of("Memory", history.memory) + line_of("GPU", history.gpu);
    const auto& job = report.job;
    return lines.empty() ? fmt::format("Prometheus has no history of job {}.\n", job.display_id)
                         : fmt::format("Job {} over {}; a full bar is all that it holds:\n{}", job.display_id,
                                       slurm_time(job.end.value_or(now()) - *job.start), lines);
}

std::string with_curves(std::string object, const History& history) {
    return object.insert(object.rfind('}'),
                         fmt::format(R"(,"history":{{"cpu":{},"memory":{},"gpu":{}}})", list_of(history.cpu),
                                     list_of(history.memory), list_of(history.gpu)));
}

} // namespace burro
