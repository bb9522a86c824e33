#include "burro/report/needs.hpp"

#include "burro/efficiency/efficiency.hpp"
#include "burro/efficiency/measured_usage.hpp"
#include "burro/report/advice.hpp"

#include <algorithm>
#include <cmath>

namespace burro {
namespace {

using namespace std::chrono_literals;
using Hours = std::chrono::duration<double, std::ratio<3600>>;

double gib(Bytes size) {
    return static_cast<double>(size.count) / (1U << 30U);
}

} // namespace

void Needs::Demand::add(std::optional<double> used) {
    is_unbounded = is_unbounded || !used;
    const double amount = std::max(used.value_or(0), 1.0);
    ++count;
    most = std::max(most, amount);
    sum_of_logs += std::log(amount);
    sum_of_squared_logs += std::pow(std::log(amount), 2);
}

std::optional<double> Needs::Demand::enough(double least_margin) const {
    if (is_unbounded || count < fewest_runs_for_advice) {
        return std::nullopt;
    }
    // The more the runs differ, and the fewer they are, the further the next may lie above them all.
    const auto runs = static_cast<double>(count);
    const double mean = sum_of_logs / runs;
    const double spread = std::sqrt(std::max(sum_of_squared_logs / runs - mean * mean, 0.0) * runs / (runs - 1));
    return least_margin * std::max(most, std::exp(mean + (4 + 30 / runs) * spread));
}

void Needs::add(const accounting::JobRecord& job, const Usage& usage) {
    if (!job.start || !job.end) {
        return;
    }
    const bool ran_out = job.state == JobState::out_of_memory || total(usage, &NodeUsage::oom_kills) > 0U;
    const bool completed = job.state == JobState::completed && !ran_out;
    const auto memory = memory_bound(job, usage);
    m_memory.is_unbounded |= ran_out;
    m_time.is_unbounded |= job.state == JobState::timeout;
    // A run that was cut short tells only the least that is needed.
    m_time.most = std::max(m_time.most, static_cast<double>(job.running_time.count()));
    m_memory.most = std::max(m_memory.most, static_cast<double>(memory.value_or(Bytes{}).count));
    if (completed) {
        m_time.add(job.running_time.count());
        m_memory.add(memory ? std::optional<double>(memory->count) : std::nullopt);
        m_cpus.add(spans_nodes(job) ? std::nullopt : busy_cpus(job, usage));
    }
    ++m_runs;
    const double hours = Hours(job.running_time).count();
    m_hours += hours;
    m_cpu_hours += hours * (job.cpus - job.spare_threads);
    m_gib_hours += hours * gib(job.memory.value_or(Bytes{}));
    m_limit_hours += Hours(job.time_limit.value_or(job.running_time)).count();
    if (job.submit >= m_latest.submit) {
        m_latest = {job.submit, job.cpus - job.spare_threads, job.memory.value_or(Bytes{}),
                    job.time_limit.value_or(std::chrono::years{1})};
    }
}

Needs::Request Needs::request() const {
    Request request;
    // Fewer CPUs slow a program that is parallel now and then, and could make it miss its limit. So it is only for
    // one that never kept more than one busy, and the time then allows for all its work on that one.
    if (m_cpus.enough(1) && m_cpus.most <= 1.1 && m_latest.cpus > 1) {
        request.cpus = 1;
        request.saved_cpu_hours = m_cpu_hours - m_hours;
    }
    constexpr double most_worth_asking = 0.75;
    if (const auto bytes = m_memory.enough(1.25); bytes && *bytes < static_cast<double>(m_latest.memory.count)) {
        const Bytes enough = round_size_up(Bytes{static_cast<std::uint64_t>(*bytes)} + Bytes::from_mib(64));
        if (gib(enough) <= most_worth_asking * gib(m_latest.memory)) {
            request.memory = enough;
            request.saved_gib_hours = std::max(m_gib_hours - m_hours * gib(enough), 0.0);
        }
    }
    const auto seconds = m_time.enough(request.cpus ? 4 : 2);
    if (const FractionalSeconds needed{seconds.value_or(0)}; seconds && needed < m_latest.time) {
        const Minutes enough = needed > 2h ? std::chrono::ceil<std::chrono::hours>(needed)
                                           : (std::chrono::ceil<Minutes>(needed) + 14min) / 10min * 10min;
        if (enough <= most_worth_asking * m_latest.time) {
            request.time = enough;
            request.saved_limit_hours =
                std::max(m_limit_hours - Hours(enough).count() * static_cast<double>(m_runs), 0.0);
        }
    }
    // With no room for more time, it keeps its CPUs.
    if (request.cpus && (!seconds || FractionalSeconds{*seconds} > m_latest.time)) {
        request.cpus.reset();
        request.saved_cpu_hours = 0;
    }
    return request;
}

} // namespace burro
