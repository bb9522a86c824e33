#pragma once

#include "burro/base/text.hpp"
#include "burro/measure/run.hpp"
#include "burro/monitoring/readings.hpp"

#include <deque>
#include <map>
#include <set>

namespace burro {

/// Each of `burrod gpu-reader`'s messages has a GPU's status, and how many of so many seconds it was busy.
using GpuMessage = std::tuple<GpuStatus, double, double>;

/// Runs `burrod gpu-reader` while GPUs are of interest. NVML can hang or crash with a faulty card, and keeps the
/// driver loaded, so it stays out of the daemon.
class GpuMonitor {
public:
    /// Has the child read the GPUs that jobs hold, by minor number, and with `all` the others too. An open GPU cannot
    /// be reset, so one that a job has just left stays closed for a while, for the site's Epilog. A child that has died
    /// or fallen silent is replaced.
    void keep_running(const std::set<unsigned>& held, bool all);

    /// Readable when there are readings to take; -1 with no child.
    [[nodiscard]] int descriptor() const { return m_socket.get(); }
    std::vector<GpuReading> take_readings();

    /// Those that have been heard of lately.
    [[nodiscard]] std::vector<GpuStatus> gpus() const;
    /// The mean of the last seconds, but of none before `start`.
    [[nodiscard]] std::optional<double> load_since(unsigned minor, Instant start) const;

    /// Since when it has been read without a gap, and found idle each time. Nothing if its use is unknown.
    [[nodiscard]] std::optional<Instant> idle_since(unsigned minor) const;

private:
    struct Recent {
        GpuStatus last;
        std::deque<std::pair<Instant, GpuReading>> readings;
        Instant last_known;
        Instant idle_since;
        Instant last_held;
    };

    void start();
    void stop();

    Strings m_ordinals; ///< Of the GPUs that the child reads; none for all, while they are not known.
    pid_t m_child = 0;
    Fd m_socket;
    Instant m_last_heard;
    Instant m_next_start;
    int m_silent_starts = 0;
    std::map<unsigned, Recent> m_recent; ///< By minor number.
};

} // namespace burro
