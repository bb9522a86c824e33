#include "summary_uploader.hpp"

#include "burro/host/log.hpp"
#include "burro/measure/node_client.hpp"
#include "burro/measure/node_figures.hpp"
#include "burro/slurm/admin_comment.hpp"

#include <algorithm>
#include <thread>

namespace burro {
namespace {

using namespace std::chrono_literals;
using Action = SummaryPlan::Action;

bool is_overdue(const Measurement& measurement) {
    const auto lasted = measurement.usage.running_time.value_or(0s) + measurement.usage.suspended_time.value_or(0s);
    return now() - measurement.began > lasted + longest_wait;
}

/// A summary leaves the spool only in a later pass, which finds it in place. Returns whether it wrote one.
bool make_pass(Spool& spool) {
    auto measurements = spool.waiting();
    std::vector<JobId> ids(measurements.size());
    std::ranges::transform(measurements, ids.begin(), &Measurement::job);
    const accounting::RecordedRuns runs(ids);
    const auto node = place_in_cluster();
    accounting::SummaryWriter writer;
    std::vector<Measurement> parts;
    for (auto& measurement : measurements) {
        auto& name = measurement.usage.nodes.front().name;
        name = node.value_or(name);
        const auto* run = runs.find(measurement);
        const auto plan = run == nullptr      ? SummaryPlan{}
                          : spans_nodes(*run) ? SummaryPlan{plan_part(measurement, *run)}
                                              : plan_summary(measurement, *run);
        if (plan.action == Action::done) {
            spool.remove(measurement);
        } else if (plan.action == Action::write) {
            writer.write(*run, plan.comment);
        } else if (plan.action == Action::hand_over && node) {
            parts.push_back(measurement);
        } else if (plan.action == Action::leave_alone || is_overdue(measurement)) {
            // It stays in the spool while the disk is full, and holds up no other.
            try_or_log(fmt::format("job {}", raw(measurement.job)), [&] { spool.set_aside(measurement); });
        }
    }
    send_parts(node.value_or(""), parts);
    return writer.has_written();
}

} // namespace

void SummaryUploader::operator()(const Cluster& /*cluster*/) {
    // slurmdbd mostly hears of a job's end within this time, and jobs that end together then share a pass.
    constexpr auto shortest = 200ms;
    const bool has_new = m_spool->wait(m_patience);
    std::this_thread::sleep_for(m_has_failed ? 2s : shortest);
    try {
        const bool wrote = !m_spool->waiting().empty() && make_pass(*m_spool);
        m_patience =
            has_new || wrote ? shortest : std::clamp<std::chrono::milliseconds>(m_patience * 3 / 2, shortest, 30s);
        m_has_failed = false;
    } catch (const std::exception& error) {
        m_patience = std::min<std::chrono::milliseconds>(m_patience * 2, 10s);
        m_has_failed = true;
        throw Error("summaries wait in the spool: {}", error.what());
    }
}

} // namespace burro
