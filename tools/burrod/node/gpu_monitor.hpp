#pragma once

#include "burro/measure/run.hpp"

namespace burro {

/// Runs `burrod gpu-reader` while there are GPU jobs. NVML can hang or crash with a faulty card, and keeps the
/// driver loaded, so it stays out of the daemon.
class GpuMonitor {
public:
    /// Starts or ends the child, and replaces one that has died or fallen silent.
    void keep_running(bool wanted);

    /// Readable when there are readings to take; -1 with no child.
    [[nodiscard]] int descriptor() const { return m_pipe.get(); }
    std::vector<GpuReading> take_readings();

private:
    void start();
    void stop();

    pid_t m_child = 0;
    Fd m_pipe;
    Instant m_last_heard;
    Instant m_next_start;
};

} // namespace burro
