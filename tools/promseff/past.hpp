#pragma once

#include "burro/monitoring/history.hpp"
#include "burro/report/report.hpp"

namespace burro {

/// What the policy's Prometheus knows of jobs. If it fails, that is said once, and it is not asked again.
class PrometheusHistory {
public:
    /// Throws Error if curves are wanted and the policy names no Prometheus.
    explicit PrometheusHistory(bool wants_curves);

    /// Replaces Slurm's own figures, where there are better ones. Returns the curves, if they are wanted.
    std::optional<History> complete(JobReport& report);

    [[nodiscard]] bool lacks_wanted_curves() const { return m_wants_curves && m_has_failed; }

private:
    bool m_wants_curves;
    bool m_has_failed = false;
    int m_questions_left = 100;
    Policy::Prometheus m_prometheus;
};

std::string curves_text(const JobReport& report, const History& history);

/// `object` is a report's JSON.
std::string with_curves(std::string object, const History& history);

} // namespace burro
