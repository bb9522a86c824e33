#include "collect.hpp"

#include "burro/base/error.hpp"
#include "burro/efficiency/recorded_usage.hpp"
#include "burro/report/usage_sources.hpp"
#include "cells.hpp"
#include "terminal.hpp"

namespace burro::rseff {
namespace {

using accounting::JobRecord;
using accounting::Next;

enum class Remark { damaged_summary, whole_cores, suspended, gpu_peak };

ReportedRun run_of(const JobRecord& job) {
    const std::hash<std::string> hash;
    const bool is_task = !job.array_tasks.empty() && !job.stands_for_many();
    return {.id = job.id,
            .family = job.family,
            .index = is_task ? job.array_tasks.front() : job.component.value_or(0),
            .tasks = static_cast<std::uint32_t>(job.array_tasks.size()),
            .submit = job.submit,
            .running_time = job.running_time,
            .cluster = hash(job.cluster),
            .fingerprint = hash(job.name) ^ raw(job.uid),
            .is_lost = job.state != JobState::resizing && job.state != JobState::completed};
}

void print_record(const JobRecord& job) {
    warn(fmt::format("{} raw={} state={} elapsed={} suspended={} cpus={} memory={} comment={}", job.display_id,
                     raw(job.id), name_of(job.state), job.running_time.count(), job.suspended_time.count(), job.cpus,
                     job.memory.value_or(Bytes{}).count, job.admin_comment));
    for (const auto& step : job.steps.value_or(std::vector<accounting::StepRecord>{})) {
        warn(fmt::format("{} step start={} end={} tasks={} user={} system={} largest_task={} all_tasks={}",
                         job.display_id, step.start.time_since_epoch().count(), step.end.time_since_epoch().count(),
                         step.tasks, step.user_time.count(), step.system_time.count(),
                         step.largest_task_peak.value_or(Bytes{}).count,
                         step.sum_of_task_peaks.value_or(Bytes{}).count));
    }
}

/// The job kept busy no more than the CPUs that it asked for, but Slurm gave it more.
bool was_rounded_up(const JobRecord& job, const Figures& figures) {
    const auto used = figures.shares.cpu.fraction();
    return used && job.spare_threads == 0 && job.requested_cpus > 0 && job.cpus > job.requested_cpus &&
           *used * job.cpus < job.requested_cpus * 1.05;
}

/// The node has the figures of live jobs, and of those whose summary it could not store, or not yet.
bool node_may_know(const JobRecord& job) {
    return job.is_live() || (job.start && (!job.admin_comment.empty() || job.end > now() - Minutes{10}));
}

class Collector {
public:
    Collector(const Options& options, const Search& search, const Layout& layout, Selection* selection)
        : m_options(options), m_search(search), m_layout(layout), m_selection(selection),
          m_cells(layout, options, search.query.sizes) {}

    Collection collect() {
        auto query = m_search.query;
        query.fields = m_layout.fields;
        do {
            query.ids = m_selection != nullptr ? m_selection->ids() : std::vector<JobId>{};
            accounting::read_jobs(query, [this](JobRecord& job) { return visit(job); });
        } while (m_selection != nullptr && m_selection->guess_again(m_search.is_filtered));

        ask_about_unmeasured();
        put_remarks_in_words();
        return std::move(m_result);
    }

private:
    Next visit(JobRecord& job) {
        if (!job.steps) {
            m_progress.count_job();
        }
        const auto [selected, file] = m_selection != nullptr ? m_selection->match(job) : Selection::Match{true};
        if (!selected || (job.state == JobState::revoked && !m_search.duplicates)) {
            return Next::done;
        }
        if (!m_search.shows(name_of(job.state))) {
            const std::scoped_lock lock(m_mutex);
            store(run_of(job)); // It still counts as an attempt.
            return Next::done;
        }
        const bool can_read_steps = !job.steps && m_search.reads_steps;
        if (can_read_steps && m_layout.needs_steps) {
            return Next::read_steps;
        }
        Usage usage = from_summary(job);
        if (accounting::has_gaps(usage, job, {m_layout.needs_cpu, m_layout.needs_memory, m_layout.needs_gpus})) {
            if (can_read_steps) {
                return Next::read_steps;
            }
            if (usage.by_node().empty() && node_may_know(job)) {
                const std::scoped_lock lock(m_mutex);
                m_unmeasured.push_back({std::move(job)});
                m_unmeasured_files.push_back(file);
                return Next::done;
            }
        }
        keep(job, accounting::with_slurms_figures(std::move(usage), job), file);
        return Next::done;
    }

    /// All at once, since each node takes a request.
    void ask_about_unmeasured() {
        complete_usage(m_unmeasured);
        for (std::size_t i = 0; i < m_unmeasured.size(); ++i) {
            keep(m_unmeasured[i].job, std::move(m_unmeasured[i].usage), m_unmeasured_files[i]);
        }
    }

    Usage from_summary(const JobRecord& job) {
        try {
            auto usage = m_layout.needs_usage() ? accounting::usage_from_summary(job) : std::nullopt;
            if (usage && usage->breakdown.empty() && !total(*usage, &NodeUsage::cpu_time)) {
                remark(Remark::damaged_summary, job);
            }
            return std::move(usage).value_or(Usage{});
        } catch (const Error&) {
            remark(Remark::damaged_summary, job);
            return {};
        }
    }

    void keep(JobRecord& job, Usage usage, const OutputFile* file) {
        if (m_options.advice) {
            const std::scoped_lock lock(m_mutex);
            m_result.needs[{job.user, job.name}].add(job, usage);
            return;
        }
        const Figures figures(std::move(usage), job);
        if (m_options.summary && m_search.cluster) {
            job.partition = m_search.cluster->shown_partition(job.partition);
        }
        const Subject subject{job, figures, file};
        auto run = run_of(job);
        run.is_shown = true;
        run.file = subject.file;
        if (m_options.summary) {
            run.totals =
                std::make_unique<JobTotals>(totals_of(job, subject.figures, m_search.query, m_options.group_by));
        } else {
            run.block = m_cells.block(subject);
            run.sort_key = m_layout.sort_key ? m_cells.cell(*m_layout.sort_key, subject) : Cell{};
        }
        if (m_layout.needs_cpu && was_rounded_up(job, subject.figures)) {
            remark(Remark::whole_cores, job);
        }
        if (job.state == JobState::suspended) {
            remark(Remark::suspended, job);
        }
        if (m_layout.needs_gpus && !m_options.summary && subject.figures.gpu_peak) {
            remark(Remark::gpu_peak, job);
        }
        const std::scoped_lock lock(m_mutex);
        if (m_options.debug) {
            print_record(job);
        }
        store(std::move(run));
    }

    void store(ReportedRun run) {
        // Otherwise whether a run is shown depends on other records.
        const bool is_settled = m_search.takes_all && m_search.not_states.empty() && m_options.array_min_size == 0;
        if (m_options.summary && is_settled) {
            m_result.summary.add(run);
        } else if (!m_options.advice) {
            m_result.runs.push_back(std::move(run));
        }
    }

    void remark(Remark kind, const JobRecord& job) {
        const std::scoped_lock lock(m_mutex);
        auto& [all, first] = m_remarks[kind];
        all.push_back(job.id);
        first.emplace(job.id, job.display_id);
        if (first.size() > most_named) {
            first.erase(std::prev(first.end()));
        }
    }

    void put_remarks_in_words() {
        const auto say = [&](Strings& out, Remark kind, std::string_view text) {
            auto& [all, first] = m_remarks[kind];
            Strings ids;
            for (const auto& [id, name] : first) {
                ids.push_back(name);
            }
            std::ranges::sort(all);
            const auto rest = all.size() - std::ranges::unique(all).size() - ids.size();
            if (!ids.empty()) {
                out.push_back(fmt::format("job{} {}{}: {}", ids.size() > 1 ? "s" : "", some_of(ids),
                                          rest > 0 ? fmt::format(" and {} more", rest) : "", text));
            }
        };
        say(m_result.warnings, Remark::damaged_summary,
            "the JS1 summary in AdminComment is damaged or incomplete, so Slurm's own figures stand in");
        say(m_result.warnings, Remark::gpu_peak, "the GPU figures are Slurm's high-water marks, not means");
        say(m_result.explanations, Remark::whole_cores,
            "got more CPUs than requested, because Slurm hands out whole cores (all their threads) or whole nodes; "
            "CPUEff counts them all");
        say(m_result.explanations, Remark::suspended,
            "suspended for now, and not finished; the pause does not count as running time");
    }

    const Options& m_options;
    const Search& m_search;
    const Layout& m_layout;
    Selection* m_selection;
    CellMaker m_cells;
    Progress m_progress;

    std::mutex m_mutex;
    Collection m_result;
    std::vector<JobReport> m_unmeasured;
    std::vector<const OutputFile*> m_unmeasured_files;
    static constexpr std::size_t most_named = 3;
    /// Every job that a remark is about, and the names of the first.
    std::map<Remark, std::pair<std::vector<JobId>, std::map<JobId, std::string>>> m_remarks;
};

} // namespace

Collection collect(const Options& options, const Search& search, const Layout& layout, Selection* selection) {
    return Collector(options, search, layout, selection).collect();
}

} // namespace burro::rseff
