#pragma once

#include "burro/measure/run_file.hpp"
#include "gpu_monitor.hpp"
#include "spool.hpp"

namespace burro {

/// Follows the runs that slurmstepd announces, and hands each to the spool when it is over.
class Sampler {
public:
    explicit Sampler(Spool& spool);

    /// Waits until a run has changed or the next samples are due.
    void wait_and_sample();

    /// The figures, as of now, of the runs that `wanted` picks. Any thread may call it.
    std::vector<Measurement> measure(const std::function<bool(const Run&)>& wanted);

    /// Cheaper than measure(), since it reads only CPU time anew. It has every GPU. Any thread may call it.
    Readings read(const std::function<bool(const Run&)>& wanted);

    /// Has GPUs read even while no job holds one. Any thread may call it.
    void watch_gpus_for(Seconds span);

    /// For how long all GPUs of each job have been idle while it ran. One whose use is unknown, or that has other nodes
    /// too, is left out. Any thread may call it.
    std::map<JobId, Seconds> gpu_idle_times();

    /// The cgroup of each job that is being sampled. Any thread may call it.
    std::map<JobId, std::string> job_cgroups();

private:
    /// It stays until its file is deleted, since closing the file would announce it again.
    struct Followed {
        Path path;
        RunFile file;
        Run run;                      ///< As last read.
        std::optional<Cgroup> cgroup; ///< Only while it is being sampled.
        std::optional<Bytes> charged;
        Instant next_check;
        int freezer_watch = -1;
        Instant last_paused;
    };

    void scan();
    void handle_events();
    void on_announcement(const std::string& name);
    void read_freezer(Followed& followed);
    void sample(Followed& followed, Instant when);
    void finish(Followed& followed);
    void add_gpu_readings();
    [[nodiscard]] std::set<unsigned> held_gpus() const;

    Spool& m_spool;
    Fd m_inotify;
    int m_runs_watch = -1;
    GpuMonitor m_gpus;
    Instant m_gpus_wanted_until;
    Instant m_next_sweep;
    bool m_is_idle = false;
    std::mutex m_mutex;
    std::map<std::string, Followed> m_followed; ///< By the file's name.
};

} // namespace burro
