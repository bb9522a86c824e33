#include "step.hpp"

#include "burro/measure/node_figures.hpp"
#include "burro/slurm/allocation.hpp"
#include "burro/slurm/gpu_devices.hpp"
#include "burro/slurm/live_jobs.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

namespace burro {
namespace {

Microseconds duration_of(timeval time) {
    return Seconds{time.tv_sec} + Microseconds{time.tv_usec};
}

/// Without slurmctld, the report lacks only the time limit and why the job was ended.
accounting::JobRecord ask_controller(const Run& run) {
    try {
        for (auto& job : slurm::load_job_records(run.job)) {
            if (job.id == run.job) {
                return std::move(job);
            }
        }
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch)
    }
    return {.id = run.job, .display_id = run.display_id(), .state = JobState::running, .cpus = run.cpus.value_or(0)};
}

/// srun returns a moment before its steps on other nodes have counted their tasks.
bool lacks_steps(const Parts::value_type& part) {
    return part.second.stage == Measurement::Stage::open && part.second.usage.source == UsageSource::slurm;
}

/// A node that does not answer costs the job's end a few seconds, and the report its figures.
Usage usage_on_all_nodes(const Run& run, accounting::JobRecord job) {
    Measurement own{run.job, run.owner, run.began, run.usage(instant())};
    auto& name = own.usage.nodes.front().name;
    name = place_in_cluster().value_or(name);
    auto allocation = slurm::allocation_of(job);
    job.start = job.start.value_or(run.began);
    const std::array<const accounting::JobRecord*, 1> asked{&job};
    const auto deadline = instant() + Seconds{2};
    for (std::chrono::milliseconds pause{20};; pause *= 2) {
        auto parts = NodeFigures(asked).parts_of(job);
        parts[name] = own;
        if (instant() + pause > deadline || std::ranges::none_of(parts, lacks_steps)) {
            return join_parts(std::move(allocation), parts, job);
        }
        std::this_thread::sleep_for(pause);
    }
}

} // namespace

Step::Step(Kind kind, const Run& identity, Environment environment)
    : m_kind(kind), m_run(identity), m_environment(std::move(environment)) {
    m_run.spans_nodes |= is_several(m_environment.nodes);
}

Path Step::run_path() const {
    auto path = RunFile::path_of(m_run.job, m_place ? Cgroup(m_place->job).id() : 0);
    // A step across a heterogeneous job has several nodes, though its own part of that job may have one.
    const bool is_waited = !m_place && m_run.spans_nodes && !std::filesystem::exists(path);
    return is_waited ? RunFile::waited_path_of(m_run.job, m_environment.restarts) : path;
}

void Step::begin() {
    m_place = step_place(read_file("/proc/self/cgroup").value_or(""));
    if (m_kind == Kind::extern_step && !m_place) {
        return;
    }
    // A run needs a step that lasts as long as it does, unless burrod finds out when it is over.
    const bool leads = m_kind != Kind::other;
    const auto path = run_path();
    const bool is_waited = path.extension() == RunFile::waited_extension;
    const auto file =
        RunFile::open(path, leads || is_waited ? RunFile::IfMissing::create : RunFile::IfMissing::give_nothing);
    if (!file) {
        return;
    }
    file->update([&](Run& run) {
        if (run.job == JobId{} || (leads && !m_place && !is_waited)) {
            start_run(run);
        }
        if (m_kind == Kind::batch || (leads && run.open_steps == 0)) {
            run.lead_step = ShortText(m_place ? m_place->step : "");
            run.start = instant();
            run.frozen = {};
            run.array = m_run.array;
            run.array_task = m_run.array_task;
        }
        ++run.open_steps;
        ++run.uncounted_steps;
        count_overhead(run);
    });
    m_file = path;
}

void Step::start_run(Run& run) const {
    run = m_run;
    run.began = now();
    run.start = instant();
    if (!m_place) {
        run.cpu_time = CpuTime{};
        return;
    }
    run.cgroup = ShortText(m_place->job.native());
    run.cpus = Cgroup(m_place->job).cpu_count();
    auto slot = run.gpus.begin();
    for (const unsigned minor : slurm::usable_gpus()) {
        if (slot != run.gpus.end()) {
            *slot++ = GpuReading{.minor = minor};
        }
    }
}

void Step::count_overhead(Run& run) {
    if (m_place) {
        const auto so_far = Cgroup(m_place->job / m_place->step / "slurm").cpu_time().value_or(m_overhead);
        run.overhead = run.overhead + (so_far - m_overhead);
        m_overhead = so_far;
    }
}

void Step::count_tasks(Run& run) const {
    if (const auto time = Cgroup(m_place->job / m_place->step / "user").cpu_time()) {
        run.ended_tasks = run.ended_tasks + *time;
        --run.uncounted_steps;
    }
}

/// What Slurm itself records for a step. A killed task has not waited for its children, whose share is lost.
void Step::count_waited_children(Run& run) const {
    rusage children{};
    ::getrusage(RUSAGE_CHILDREN, &children);
    run.last_read = instant();
    if (run.cpu_time && !m_task_was_killed) {
        run.cpu_time = *run.cpu_time + CpuTime{duration_of(children.ru_utime), duration_of(children.ru_stime)};
        run.memory.add({.used = Bytes{static_cast<std::uint64_t>(children.ru_maxrss) * 1024}});
    } else {
        run.cpu_time.reset();
        run.memory = {};
    }
}

void Step::note_task_end(int wait_status) {
    m_wait_status = wait_status;
    m_task_was_killed |= WIFSIGNALED(wait_status);
}

bool Step::end() {
    const auto file = m_file ? RunFile::open(*m_file, RunFile::IfMissing::give_nothing) : std::nullopt;
    if (!file) {
        return false;
    }
    m_run = file->update([&](Run& run) {
        count_overhead(run);
        if (m_place) {
            run.read_all(Cgroup(m_place->job), instant());
            count_tasks(run);
        } else {
            count_waited_children(run);
        }
        --run.open_steps;
        if (m_place ? run.lead_step.text() == m_place->step : m_kind == Kind::batch) {
            run.watched = run.watched && runs_are_watched();
            run.finish(instant());
        }
    });
    // On one node, there is only the report to gather for.
    if (!m_place && m_kind == Kind::batch && !m_run.spans_nodes) {
        ::unlink(m_file->c_str());
    }
    return true;
}

JobReport Step::report() const {
    auto job = ask_controller(m_run);
    if (m_run.spans_nodes) {
        job.nodes = m_environment.nodes; // Of a job that is ending, slurmctld lists only those that are not done.
    }
    auto usage = spans_nodes(job) ? usage_on_all_nodes(m_run, job) : with_allocation(m_run.usage(instant()), job);
    // slurmctld hears of a script's own end only after this.
    if (job.is_live()) {
        const bool out_of_memory = m_place && Cgroup(m_place->job / m_place->step).oom_kills() > 0U;
        job.wait_status = m_wait_status;
        job.state = out_of_memory        ? JobState::out_of_memory
                    : m_wait_status == 0 ? JobState::completed
                                         : JobState::failed;
    }
    return {std::move(job), std::move(usage)};
}

} // namespace burro
