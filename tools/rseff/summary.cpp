#include "summary.hpp"

#include "burro/base/error.hpp"
#include "histogram.hpp"
#include "runs.hpp"
#include "terminal.hpp"

#include <algorithm>
#include <cmath>

namespace burro::rseff {
namespace {

using accounting::JobRecord;

double seconds(FractionalSeconds time) {
    return time.count();
}

/// The part of the run that lies in the query's period.
double part_in_period(const JobRecord& job, const accounting::JobQuery& query) {
    const auto end = job.end.value_or(now());
    if (!job.start || end <= *job.start || !query.ids.empty()) {
        return 1;
    }
    const auto within =
        std::min(end, query.until.value_or(end)) - std::max(*job.start, query.since.value_or(*job.start));
    return std::max(seconds(within), 0.0) / seconds(end - *job.start);
}

Share weighted(Share share, double weight) {
    return {share.used * weight, share.allocated * weight};
}

std::string group_of(const JobRecord& job, std::string_view key) {
    if (key == "array") {
        return std::to_string(raw(job.family));
    }
    return key == "user"        ? job.user
           : key == "account"   ? job.account
           : key == "name"      ? job.name
           : key == "partition" ? job.partition
                                : "";
}

Block line_of(Cell name, const Sums& sums, const Sums& total, std::optional<double> capacity) {
    return {std::move(name),
            Cell::of_count(sums.jobs),
            Cell::of_hours(sums.core_seconds),
            Cell::of_percent(Share{sums.core_seconds, total.core_seconds}.fraction()),
            Cell::of_percent(Share{sums.core_seconds, capacity.value_or(0)}.fraction()),
            Cell::of_hours(sums.cpu.fraction() ? std::optional(sums.wasted_core_seconds) : std::nullopt),
            Cell::of_hours(sums.lost_core_seconds),
            Cell::of_percent(sums.time.fraction()),
            Cell::of_percent(sums.cpu.fraction()),
            Cell::of_percent(sums.memory.fraction()),
            Cell::of_hours(sums.gpu_seconds),
            Cell::of_percent(sums.gpu.fraction())};
}

std::vector<Heading> headings(std::string group) {
    group = group.empty() ? "group" : group;
    group.front() = static_cast<char>(std::toupper(group.front()));
    std::vector<Heading> all{{group},
                             {"Jobs"},
                             {"CoreHours"},
                             {"Share"},
                             {"OfMachine"},
                             {"Wasted"},
                             {"Lost"},
                             {"TimeEff", Palette::middle_is_good},
                             {"CPUEff", Palette::high_is_good},
                             {"MemEff", Palette::middle_is_good},
                             {"GPUHours"},
                             {"GPUEff", Palette::high_is_good}};
    for (auto& heading : all) {
        heading.alignment = &heading == all.data() ? '<' : '>';
    }
    return all;
}

std::optional<std::size_t> find_column(const Table& table, std::string_view title) {
    const auto heading = std::ranges::find_if(
        table.headings, [&](const Heading& known) { return equals_ignoring_case(known.title, title); });
    return heading == table.headings.end() ? std::nullopt : std::optional(heading - table.headings.begin());
}

/// By default the largest group comes first.
void sort_groups(Table& table, const Options& options) {
    const auto chosen = find_column(table, options.sorting);
    if (!chosen && !equals_ignoring_case(options.sorting, "jobid")) {
        warn(fmt::format("the summary has no column '{}' to sort by; sorting by CoreHours", options.sorting));
    }
    const auto column = chosen.value_or(*find_column(table, "CoreHours"));
    const auto direction = chosen.has_value() != options.reverse ? Direction::ascending : Direction::descending;
    std::ranges::stable_sort(
        table.blocks, [&](const Block& a, const Block& b) { return goes_before(a[column], b[column], direction); });
}

void drop_column(Table& table, std::string_view title) {
    const auto column = static_cast<std::ptrdiff_t>(*find_column(table, title));
    table.headings.erase(table.headings.begin() + column);
    for (auto& block : table.blocks) {
        block.erase(block.begin() + column);
    }
}

} // namespace

Sums& Sums::operator+=(const Sums& other) {
    jobs += other.jobs;
    core_seconds += other.core_seconds;
    gpu_seconds += other.gpu_seconds;
    lost_core_seconds += other.lost_core_seconds;
    wasted_core_seconds += other.wasted_core_seconds;
    time += other.time;
    cpu += other.cpu;
    memory += other.memory;
    gpu += other.gpu;
    return *this;
}

JobTotals totals_of(const JobRecord& job, const Figures& figures, const accounting::JobQuery& query,
                    std::string_view group_by) {
    const double part = part_in_period(job, query);
    const double running = seconds(job.running_time) * part;
    const bool has_ended = job.start && job.end;
    const auto cpu = weighted(figures.shares.cpu, part);
    // A site that does not track gres/gpu has a job's GPUs only in its summary.
    const double gpus = std::max<double>(job.gpus, figures.shares.gpu.allocated);
    return {.group = group_of(job, group_by),
            .state = job.state,
            .sums = {.jobs = std::max<std::size_t>(job.array_tasks.size(), 1),
                     .core_seconds = running * job.cpus,
                     .gpu_seconds = running * gpus,
                     .wasted_core_seconds = unused(cpu).value_or(0),
                     .time = weighted(burro::time_efficiency(job.running_time, job.time_limit),
                                      has_ended ? part * job.cpus : 0),
                     .cpu = cpu,
                     .memory = weighted(figures.shares.memory, running),
                     .gpu = weighted(figures.shares.gpu, running)},
            .final_running_time = has_ended ? std::optional(job.running_time) : std::nullopt};
}

void Summary::add(const ReportedRun& run) {
    Attempt& attempt =
        m_attempts.emplace_back(Attempt{.id = run.id,
                                        .job_hash = static_cast<std::uint32_t>(run.cluster * 31 + run.fingerprint),
                                        .submit = static_cast<std::uint32_t>(run.submit.time_since_epoch().count()),
                                        .is_last = run.is_last,
                                        .is_lost = run.is_lost});
    if (!run.totals) {
        return;
    }
    Sums sums = run.totals->sums;
    attempt.group = m_groups.try_emplace(run.totals->group, m_groups.size()).first->second;
    attempt.jobs = sums.jobs & 0x7f'ffffU;
    attempt.state = static_cast<std::uint32_t>(run.totals->state) & 0x7fU;
    attempt.core_seconds = static_cast<float>(sums.core_seconds);
    attempt.time_used = static_cast<float>(sums.time.used);
    attempt.time_allocated = static_cast<float>(sums.time.allocated);
    attempt.cpu_efficiency = static_cast<float>(sums.cpu.fraction().value_or(NAN));
    attempt.running_time =
        run.totals->final_running_time ? static_cast<float>(seconds(*run.totals->final_running_time)) : NAN;
    sums.jobs = 0;
    sums.time = {};
    m_sums.resize(m_groups.size());
    m_sums[attempt.group] += sums;
}

void Summary::finish() {
    std::ranges::sort(m_attempts, {},
                      [](const Attempt& each) { return std::tuple(each.id, each.job_hash, each.submit); });
    for (; !m_attempts.empty(); m_attempts.pop_front()) {
        const Attempt& run = m_attempts.front();
        const bool has_next =
            m_attempts.size() > 1 && m_attempts[1].id == run.id && m_attempts[1].job_hash == run.job_hash;
        if (run.jobs == 0 || (has_next && m_attempts[1].submit == run.submit)) {
            continue;
        }
        if (run.is_last == 0 || has_next) {
            m_sums[run.group].lost_core_seconds += run.is_lost != 0 ? run.core_seconds : 0;
            continue;
        }
        m_sums[run.group] += {.jobs = run.jobs, .time = {run.time_used, run.time_allocated}};
        m_states[name_of(static_cast<JobState>(run.state))] += run.jobs;
        if (!std::isnan(run.cpu_efficiency)) {
            m_cpu_efficiencies.push_back(run.cpu_efficiency);
        }
        if (!std::isnan(run.running_time)) {
            m_running_times.push_back(run.running_time);
        }
    }
    for (const Sums& sums : m_sums) {
        m_total += sums;
    }
}

Table Summary::table(const Options& options, std::optional<double> capacity) const {
    Table table{headings(options.group_by)};
    const bool is_grouped = !options.group_by.empty();
    if (is_grouped) {
        for (const auto& [name, place] : m_groups) {
            table.blocks.push_back(line_of(Cell::of_text(name), m_sums[place], m_total, capacity));
        }
        sort_groups(table, options);
    }
    // A program would take a last line of totals for one more group.
    if (!is_grouped || options.style == Style::table) {
        table.blocks.push_back(line_of(Cell::of_text("Total"), m_total, m_total, capacity));
    }
    if (options.style == Style::table) {
        for (const auto& [title, says_nothing] : {std::pair("Share", !is_grouped),
                                                  {"OfMachine", !capacity},
                                                  {"Lost", m_total.lost_core_seconds == 0},
                                                  {"GPUHours", m_total.gpu_seconds == 0},
                                                  {"GPUEff", m_total.gpu_seconds == 0}}) {
            if (says_nothing) {
                drop_column(table, title);
            }
        }
    }
    return table;
}

std::string Summary::distributions() const {
    Strings states;
    for (const auto& [state, jobs] : m_states) {
        states.push_back(fmt::format("{} {}", jobs, state));
    }
    return (states.empty() ? "" : '\n' + join(states, ", ") + '\n') +
           fraction_histogram("CPU efficiency", m_cpu_efficiencies) + time_histogram("Running time", m_running_times);
}

} // namespace burro::rseff
