#include "gpu_monitor.hpp"

#include "burro/host/log.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

namespace burro {
namespace {

using namespace std::chrono_literals;

constexpr auto longest_silence = 30s;
constexpr auto pause_after_failure = 60s;

} // namespace

void GpuMonitor::keep_running(bool wanted) {
    if (m_child != 0 && (!wanted || instant() - m_last_heard > longest_silence)) {
        if (wanted) {
            log("NVML has not answered for {}; starting it again", spoken(longest_silence));
        }
        stop();
    }
    if (!wanted) {
        m_next_start = {};
    } else if (m_child == 0 && instant() >= m_next_start) {
        m_next_start = instant() + pause_after_failure;
        start();
    }
}

void GpuMonitor::start() {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) {
        return;
    }
    Fd reader(ends[0]);
    const Fd writer(ends[1]);
    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    ::posix_spawn_file_actions_adddup2(&actions, writer.get(), STDOUT_FILENO);
    std::array<char*, 3> arguments{const_cast<char*>("burrod"), const_cast<char*>("gpu-reader"), nullptr};
    // This very program, even after an upgrade, because the readings come as plain bytes.
    if (::posix_spawn(&m_child, "/proc/self/exe", &actions, nullptr, arguments.data(), environ) == 0) {
        m_pipe = std::move(reader);
        m_last_heard = instant();
    }
    ::posix_spawn_file_actions_destroy(&actions);
}

void GpuMonitor::stop() {
    ::kill(m_child, SIGKILL);
    // A process that is stuck in the driver may take long to die.
    std::thread([child = std::exchange(m_child, 0)] { ::waitpid(child, nullptr, 0); }).detach();
    m_pipe = Fd();
}

std::vector<GpuReading> GpuMonitor::take_readings() {
    std::vector<GpuReading> readings(256);
    const auto size = ::read(m_pipe.get(), readings.data(), readings.size() * sizeof(GpuReading));
    if (size <= 0) {
        stop();
        return {};
    }
    m_last_heard = instant();
    readings.resize(static_cast<std::size_t>(size) / sizeof(GpuReading));
    return readings;
}

} // namespace burro
