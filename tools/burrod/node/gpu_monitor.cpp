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
constexpr int most_doublings = 6;
/// Prometheus commonly scrapes this often, so no rhythm in the load can hide between two scrapes.
constexpr auto load_window = 15s;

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
        m_silent_starts = 0;
    } else if (m_child == 0 && instant() >= m_next_start) {
        m_next_start = instant() + pause_after_failure * (1 << std::min(m_silent_starts++, most_doublings));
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
    std::vector<GpuSample> samples(64);
    const auto size = ::read(m_pipe.get(), samples.data(), samples.size() * sizeof(GpuSample));
    if (size <= 0) {
        stop();
        return {};
    }
    m_last_heard = instant();
    m_silent_starts = 0;
    samples.resize(static_cast<std::size_t>(size) / sizeof(GpuSample));
    std::vector<GpuReading> readings;
    for (const auto& sample : samples) {
        readings.push_back(sample.reading);
        Recent& recent = m_recent[sample.reading.minor];
        recent.last = sample;
        recent.readings.emplace_back(m_last_heard, sample.reading);
        while (recent.readings.front().first < m_last_heard - load_window) {
            recent.readings.pop_front();
        }
    }
    return readings;
}

std::vector<GpuStatus> GpuMonitor::gpus() const {
    std::vector<GpuStatus> gpus;
    for (const auto& [minor, recent] : m_recent) {
        const GpuSample& last = recent.last;
        const bool tells_memory = last.reading.total > Bytes{};
        if (instant() - recent.readings.back().first < load_window) {
            gpus.push_back({.minor = minor,
                            .ordinal = last.ordinal,
                            .uuid = last.uuid.text(),
                            .model = last.model.text(),
                            .load = load_since(minor, {}),
                            .used = tells_memory ? std::optional(last.reading.used) : std::nullopt,
                            .total = tells_memory ? std::optional(last.reading.total) : std::nullopt,
                            .celsius = last.celsius,
                            .milliwatts = last.milliwatts});
        }
    }
    return gpus;
}

std::optional<double> GpuMonitor::load_since(unsigned minor, Instant start) const {
    FractionalSeconds busy{};
    FractionalSeconds span{};
    for (const auto& [when, reading] : m_recent.at(minor).readings) {
        if (when - reading.span >= start) {
            busy += reading.busy;
            span += reading.span;
        }
    }
    return span.count() > 0 ? std::optional(busy / span) : std::nullopt;
}

} // namespace burro
