#pragma once

#include "burro/measure/run_file.hpp"
#include "burro/report/report.hpp"

namespace burro {

/// This slurmstepd's part in measuring a run. It needs no answer from burrod, so a job never waits for the daemon.
class Step {
public:
    enum class Kind { batch, extern_step, other };

    /// What the job's environment says. A user who changes it spoils only the figures of that job.
    struct Environment {
        std::string nodes;
        unsigned restarts = 0;
    };

    /// `identity` is what Slurm tells of the job; it starts the run's file if this is the first step.
    Step(Kind kind, const Run& identity, Environment environment);

    /// Just before the tasks start.
    void begin();
    void note_task_end(int wait_status);
    /// After the step's last process has gone, and before its cgroup does. False if it was not measured.
    bool end();

    /// After end(), for the batch step.
    [[nodiscard]] JobReport report() const;

private:
    [[nodiscard]] Path run_path() const;
    void start_run(Run& run) const;
    void count_overhead(Run& run);
    void count_tasks(Run& run) const;
    void count_waited_children(Run& run) const;

    Kind m_kind;
    Run m_run;
    Environment m_environment;
    std::optional<StepPlace> m_place;
    std::optional<Path> m_file; ///< Once this step counts as one of the run's.
    CpuTime m_overhead;         ///< Counted so far.
    int m_wait_status = 0;
    bool m_task_was_killed = false;
};

} // namespace burro
