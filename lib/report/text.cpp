#include "box.hpp"
#include "burro/efficiency/efficiency.hpp"
#include "burro/report/advice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <sys/wait.h>

namespace burro {
namespace {

using JobReports = std::span<const JobReport>;
using Time = std::optional<FractionalSeconds>;

constexpr const char* title = "JOB EFFICIENCY REPORT";
constexpr const char* unknown = "unknown";

std::string clock_time(Time time) {
    return time ? slurm_time(std::chrono::round<Seconds>(*time)) : unknown;
}

std::string cpu_hours(Time time) {
    if (!time) {
        return unknown;
    }
    const double seconds = time->count();
    return fmt::format("{:.2f} CPU-hours{}", seconds / 3600, seconds < 3600 ? fmt::format(" ({:.1f} s)", seconds) : "");
}

/// In powers of 1024, as Slurm counts.
std::string size(std::optional<Bytes> bytes) {
    if (!bytes) {
        return unknown;
    }
    const double mib = static_cast<double>(bytes->count) / (1U << 20U);
    return mib < 1024 ? fmt::format("{:.2f} MB", mib) : fmt::format("{:.2f} GB", mib / 1024);
}

std::string percent(Share share, const std::string& of_what = "") {
    const auto fraction = share.fraction();
    return fraction ? fmt::format("{:.2f}%{}{}", *fraction * 100, of_what.empty() ? "" : " of ", of_what) : unknown;
}

template <typename Figure>
void add_known(std::optional<Figure>& sum, std::optional<Figure> figure) {
    sum = figure ? sum.value_or(Figure{}) + *figure : sum;
}

/// The figures of one job, or of an array's tasks: times are sums, and sizes the largest task's.
struct Totals {
    Time running, suspended, cpu, user, system, core_wait, longest;
    std::optional<Bytes> peak;
    Bytes allocated; ///< On the nodes whose peak is known.
    Efficiency shares;
    Share time;

    explicit Totals(JobReports runs) {
        for (const auto& [job, usage] : runs) {
            if (job.is_pending()) {
                continue;
            }
            add_known(running, usage.running_time);
            add_known(suspended, usage.suspended_time);
            add_known(cpu, total(usage, &NodeUsage::cpu_time));
            add_known(user, total(usage, &NodeUsage::user_time));
            add_known(system, total(usage, &NodeUsage::system_time));
            add_known(core_wait, total(usage, &NodeUsage::core_wait));
            longest = std::max(longest, usage.running_time);
            peak = std::max(peak, total(usage, &NodeUsage::peak_memory));
            const auto own = efficiency(usage).without_spare(job.spare_threads, job.cpus);
            allocated = std::max(allocated, Bytes{static_cast<std::uint64_t>(own.memory.allocated)});
            shares += own;
            time += usage.running_time ? time_efficiency(*usage.running_time, job.time_limit) : Share{};
        }
    }
};

void add_figures(ReportRows& rows, JobReports runs, const std::string& state) {
    const Totals sum(runs);
    const auto& job = runs.front().job;
    const bool many = runs.size() > 1;
    const std::string each = many ? " a task" : "";
    const unsigned cpus = job.cpus > 0 ? job.cpus : job.requested_cpus;
    rows.emplace_back("Cluster", job.cluster.empty() ? unknown : job.cluster);
    rows.emplace_back("Cores", cpus > 0 ? std::to_string(cpus) + each : unknown);
    if (job.spare_threads > 0) {
        rows.emplace_back("Cores asked for",
                          fmt::format("{}{} (the rest are second threads)", cpus - job.spare_threads, each));
    }
    rows.emplace_back("Wall-clock time",
                      clock_time(sum.running) + (many ? " in all; longest task " + clock_time(sum.longest) : ""));
    rows.emplace_back("User-CPU Utilized", cpu_hours(sum.user));
    rows.emplace_back("User-CPU Efficiency", percent(sum.shares.user_cpu));
    rows.emplace_back("System-CPU Utilized", cpu_hours(sum.system));
    rows.emplace_back("System-CPU Load", percent(sum.shares.system_cpu));
    if (sum.cpu && !sum.user) {
        rows.emplace_back("CPU Utilized", cpu_hours(sum.cpu));
        rows.emplace_back("CPU Efficiency", percent(sum.shares.cpu));
    }
    rows.emplace_back("Memory Utilized", size(sum.peak) + (many && sum.peak ? " in the largest task" : ""));
    rows.emplace_back("Memory Efficiency", percent(sum.shares.memory, size(sum.allocated) + each));
    rows.emplace_back("State", state);
    if (!many && job.state == JobState::failed && job.wait_status != 0) {
        rows.emplace_back("Exit status", exit_in_words(job.wait_status));
    }
    if (sum.time.fraction()) {
        rows.emplace_back("Time Efficiency", percent(sum.time, clock_time(job.time_limit) + each));
    }
    if (sum.suspended >= Seconds{1}) {
        rows.emplace_back("Suspended time", clock_time(sum.suspended) + " (not in the wall-clock time)");
    }
    if (sum.core_wait >= Seconds{2} && sum.running && *sum.core_wait >= *sum.running / 20) {
        rows.emplace_back("Waiting for cores", clock_time(sum.core_wait) + " (other work shared them)");
    }
    if (many && job.gpus > 0) {
        rows.emplace_back("GPU Efficiency", percent(sum.shares.gpu));
        rows.emplace_back("GPU Memory", percent(sum.shares.gpu_memory));
    }
}

std::string describe(const NodeUsage& node, const Usage& usage, const accounting::JobRecord& job) {
    Strings parts;
    if (node.cpus) {
        parts.push_back(pluralise(*node.cpus, "core"));
    }
    const auto cpu = efficiency(node, usage.running_time).without_spare(job.spare_threads, job.cpus).cpu;
    parts.push_back("CPU " + (cpu.fraction() ? percent(cpu) : cpu_hours(node.cpu_time)));
    if (node.peak_memory && usage.source == UsageSource::slurm) {
        parts.push_back("largest process " + size(node.peak_memory));
    } else {
        parts.push_back((node.peak_memory ? size(node.peak_memory) : "memory unknown") +
                        (node.allocated_memory ? " of " + size(node.allocated_memory) : ""));
    }
    return join(parts, ", ") + (node.measured_time ? "; lost after " + clock_time(node.measured_time)
                                : node.held_time   ? "; given back after " + clock_time(node.held_time)
                                                   : "");
}

void add_nodes(ReportRows& rows, const JobReport& report) {
    const auto& [job, usage] = report;
    if (usage.by_node().size() > 1) {
        for (const auto& node : usage.by_node()) {
            rows.emplace_back("Node " + node.name, describe(node, usage, job));
        }
    }
}

void add_gpus(ReportRows& rows, const JobReport& report) {
    for (const auto& node : report.usage.nodes) {
        for (const auto& gpu : node.gpus) {
            const auto shares = efficiency(gpu);
            const auto name = (report.usage.nodes.size() > 1 ? node.name + " GPU " : "GPU ") + gpu.minor;
            const bool has_share = shares.gpu_memory.fraction().has_value();
            rows.emplace_back(name + " Efficiency", percent(shares.gpu));
            rows.emplace_back(name + " Memory",
                              size(gpu.peak_memory) +
                                  (has_share ? ", " + percent(shares.gpu_memory, size(gpu.total_memory)) : ""));
        }
    }
}

const char* name_of(UsageSource source) {
    switch (source) {
    case UsageSource::cgroup:
        return "the job's cgroup";
    case UsageSource::jobstats:
        return "a summary by jobstats";
    case UsageSource::prometheus:
        return "Prometheus, up to its last sample";
    case UsageSource::slurm:
        break;
    }
    return "Slurm's own accounting, not a cgroup: it can miss child processes and memory spikes";
}

std::string source_of(const JobReport& report) {
    const auto& nodes = report.usage.nodes;
    const std::string source =
        name_of(report.usage.source) +
        std::string(report.usage.has_slurms_figures ? ", and Slurm's own accounting for what that lacks" : "");
    const auto lacking =
        std::ranges::count_if(nodes, [](const auto& node) { return !node.cpu_time || node.measured_time; });
    if (nodes.size() > 1 && lacking > 0) {
        return fmt::format("{}; the sums lack all or part of {}", source,
                           pluralise(static_cast<std::size_t>(lacking), "node"));
    }
    const auto covered = total(report.usage, &NodeUsage::cpus).value_or(report.job.cpus);
    const bool is_partial = report.usage.source == UsageSource::cgroup && covered < report.job.cpus;
    return is_partial ? fmt::format("{}, for only {} of its CPUs", source, covered) : source;
}

std::string finish(ReportRows rows, JobReports runs, const std::optional<Pool>& pool) {
    std::erase_if(rows, [](const auto& row) { return row.second == unknown; });
    Strings sources;
    for (const auto& run : runs) {
        if (const auto source = source_of(run); !run.job.is_pending() && !contains(sources, source)) {
            sources.push_back(source);
        }
    }
    if (!sources.empty()) {
        rows.emplace_back("Figures from", join(sources, "; "));
    }
    auto paragraphs = advise(runs, pool);
    if (pool && !pool->policy.help.empty()) {
        paragraphs.push_back("Help: " + pool->policy.help);
    }
    return draw_box(title, rows, paragraphs);
}

ReportRows first_rows(const std::string& id, const ReportRows& extra) {
    ReportRows rows{{"JobID", id}};
    rows.insert(rows.end(), extra.begin(), extra.end());
    return rows;
}

} // namespace

std::string exit_in_words(int wait_status) {
    static const std::map<int, std::string_view> signals{{SIGILL, "it was built for another kind of CPU"},
                                                         {SIGABRT, "the program gave up"},
                                                         {SIGBUS, "it read a file or memory that was gone"},
                                                         {SIGFPE, "it divided by zero"},
                                                         {SIGKILL, "it was killed, often for lack of memory"},
                                                         {SIGSEGV, "the program crashed"},
                                                         {SIGPIPE, "the reader of its output had gone"},
                                                         {SIGTERM, "it was told to stop"},
                                                         {SIGXFSZ, "a file grew past its limit"}};
    if (is_launch_failure(wait_status)) {
        return "none: Slurm could not create its output file";
    }
    // A shell passes on its command's signal as 128 and that number.
    const int status = WEXITSTATUS(wait_status);
    const int signal = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : status - 128;
    const std::string number = WIFSIGNALED(wait_status) ? fmt::format("signal {}", signal) : std::to_string(status);
    const std::string_view meaning = signals.contains(signal) ? signals.at(signal)
                                     : status == 127          ? "a command or library was not found"
                                     : status == 126          ? "a file could not be run as a program"
                                                              : "";
    return meaning.empty() ? number : fmt::format("{} ({})", number, meaning);
}

std::string_view without_report(std::string_view output) {
    const auto heading = output.rfind(title);
    return heading == std::string_view::npos ? output : output.substr(0, output.rfind("\n##", heading) + 1);
}

bool is_launch_failure(int wait_status) {
    // The low bits of Slurm's ESLURMD_IO_ERROR.
    return WIFSIGNALED(wait_status) && WTERMSIG(wait_status) == 53;
}

std::string count_states(JobReports tasks) {
    std::map<std::string, std::size_t> counts;
    for (const auto& task : tasks) {
        counts[std::string(name_of(task.job.state))] += std::max<std::size_t>(1, task.job.array_tasks.size());
    }
    std::multimap<std::size_t, std::string, std::greater<>> by_count;
    for (const auto& [state, count] : counts) {
        by_count.emplace(count, state);
    }
    Strings parts;
    for (const auto& [count, state] : by_count) {
        parts.push_back(fmt::format("{} {}", count, state));
    }
    return join(parts, ", ");
}

std::string report_text(const JobReport& report, const std::optional<Pool>& pool, const ReportRows& extra) {
    auto rows = first_rows(report.job.display_id, extra);
    add_figures(rows, {&report, 1}, std::string(name_of(report.job.state)));
    add_nodes(rows, report);
    add_gpus(rows, report);
    return finish(std::move(rows), {&report, 1}, pool);
}

std::string array_report_text(JobReports tasks, const std::optional<Pool>& pool, const ReportRows& extra) {
    constexpr std::size_t most_named = 10;
    std::vector<JobReport> started;
    Strings unsuccessful;
    for (const auto& task : tasks) {
        if (task.job.start) {
            started.push_back(task);
        }
        if (task.job.start && task.job.end && task.job.state != JobState::completed &&
            unsuccessful.size() <= most_named) {
            unsuccessful.push_back(unsuccessful.size() < most_named ? task.job.display_id : "...");
        }
    }
    const JobReports counted_runs = started.empty() ? tasks.first(1) : started;
    auto rows = first_rows(fmt::format("{}_*", raw(tasks.front().job.family)), extra);
    add_figures(rows, counted_runs, count_states(tasks));
    if (!unsuccessful.empty()) {
        rows.emplace_back("Did not complete", join(unsuccessful, ", "));
    }
    return finish(std::move(rows), counted_runs, pool);
}

} // namespace burro
