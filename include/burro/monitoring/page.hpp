#pragma once

#include "burro/efficiency/efficiency.hpp"
#include "burro/monitoring/plot.hpp"
#include "burro/monitoring/queue_view.hpp"

namespace burro {

/// Slurm's allocation stands in for what the node does not know of it.
NodeUsage allocated(NodeUsage usage, const Resources& allocation);
/// The reading's efficiencies so far.
Efficiency efficiency(const JobReading& reading, const Resources& allocation);

struct Viewer {
    std::optional<Uid> uid; ///< Nothing for someone on another host.
    bool sees_all = false;  ///< PrivateData does not apply.
};

/// The figures behind the web page, and their past.
class Page {
public:
    /// The next view is due after `period`.
    void set(QueueView queue_view, WallTime when, Seconds period = {});
    void add(Readings readings);
    /// `source` did not answer. Until the next view, nobody knows what is private, so all is.
    void lose_touch(std::string source);

    /// Whether this viewer sees less than an operator.
    [[nodiscard]] bool hides_from(const Viewer& viewer) const;
    /// What the page's script draws.
    [[nodiscard]] std::string json(const Viewer& viewer) const;

    /// A share of something, now and before.
    struct Trace {
        std::optional<double> now;
        Plot plot;

        void add(WallTime from, WallTime until, std::optional<double> value);
    };
    struct Traces {
        Trace cpu, memory, gpu;
    };

private:
    class ViewerFilter;

    struct TracedJob {
        JobReading last;
        Traces traces;
    };

    void follow(TracedJob& job, const JobReading& reading, const Readings& readings);

    QueueView m_queue_view;
    WallTime m_queue_time;
    Seconds m_period{};
    std::string m_silent_source;
    WallTime m_time;
    std::map<JobId, std::size_t> m_running; ///< Their places in the view's list.
    std::map<JobId, TracedJob> m_jobs;
    std::vector<GpuStatus> m_gpus_seen;
    std::map<unsigned, Trace> m_gpu_loads;
    Traces m_machine;
};

} // namespace burro
