#pragma once

#include "burro/measure/run.hpp"
#include "burro/monitoring/readings.hpp"

#include <deque>
#include <map>

namespace burro {

/// Each of `burrod gpu-reader`'s messages has a GPU's status, and how many of so many seconds it was busy.
using GpuMessage = std::tuple<GpuStatus, double, double>;

/// Runs `burrod gpu-reader` while GPUs are of interest. NVML can hang or crash with a faulty card, and keeps the
/// driver loaded, so it stays out of the daemon.
class GpuMonitor {
public:
    /// Starts or ends the child, and replaces one that has died or fallen silent.
    void keep_running(bool wanted);

    /// Readable when there are readings to take; -1 with no child.
    [[nodiscard]] int descriptor() const { return m_socket.get(); }
    std::vector<GpuReading> take_readings();

    /// Those that have been heard of lately.
    [[nodiscard]] std::vector<GpuStatus> gpus() const;
    /// The mean of the last seconds, but of none before `start`.
    [[nodiscard]] std::optional<double> load_since(unsigned minor, Instant start) const;

private:
    struct Recent {
        GpuStatus last;
        std::deque<std::pair<Instant, GpuReading>> readings;
    };

    void start();
    void stop();

    pid_t m_child = 0;
    Fd m_socket;
    Instant m_last_heard;
    Instant m_next_start;
    int m_silent_starts = 0;
    std::map<unsigned, Recent> m_recent; ///< By minor number.
};

} // namespace burro
