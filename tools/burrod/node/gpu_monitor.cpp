#include "gpu_monitor.hpp"

#include "burro/host/log.hpp"
#include "burro/ipc/message.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <thread>
#include <utility>

namespace burro {
namespace {

using namespace std::chrono_literals;

constexpr auto longest_silence = 30s;
constexpr auto pause_after_failure = 60s;
constexpr auto time_for_epilog = 60s;
/// Below this share of the time, a GPU is idle. A display keeps it a little busy.
constexpr double idle_load = 0.01;
constexpr int most_doublings = 6;
/// Prometheus commonly scrapes this often, so no rhythm in the load can hide between two scrapes.
constexpr auto load_window = 15s;

} // namespace

void GpuMonitor::keep_running(const std::set<unsigned>& held, bool all) {
    Strings ordinals;
    for (auto& [minor, recent] : m_recent) {
        recent.last_held = held.contains(minor) ? instant() : recent.last_held;
        if (held.contains(minor) ||
            (all && (recent.last_held == Instant{} || instant() > recent.last_held + time_for_epilog))) {
            ordinals.push_back(std::to_string(recent.last.ordinal));
        }
    }
    const bool has_unknown = (all && m_recent.empty()) ||
                             std::ranges::any_of(held, [&](unsigned minor) { return !m_recent.contains(minor); });
    const bool wanted = has_unknown || !ordinals.empty();
    const Strings before = std::exchange(m_ordinals, has_unknown ? Strings{} : ordinals);
    if (before != m_ordinals && m_child != 0) {
        stop();
        m_next_start = {};
    }
    if (m_child != 0 && (!wanted || instant() - m_last_heard > longest_silence)) {
        if (wanted) {
            log("NVML has not answered for {}; starting it again", human_duration(longest_silence));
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
    if (::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
        return;
    }
    Fd reader(ends[0]);
    const Fd writer(ends[1]);
    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    ::posix_spawn_file_actions_adddup2(&actions, writer.get(), STDOUT_FILENO);
    std::vector<char*> arguments{const_cast<char*>("burrod"), const_cast<char*>("gpu-reader")};
    std::ranges::transform(m_ordinals, std::back_inserter(arguments), [](std::string& word) { return word.data(); });
    arguments.push_back(nullptr);
    // This very program, even after an upgrade has replaced its file.
    if (::posix_spawn(&m_child, "/proc/self/exe", &actions, nullptr, arguments.data(), environ) == 0) {
        m_socket = std::move(reader);
        m_last_heard = instant();
    }
    ::posix_spawn_file_actions_destroy(&actions);
}

void GpuMonitor::stop() {
    ::kill(m_child, SIGKILL);
    // A process that is stuck in the driver may take long to die.
    std::thread([child = std::exchange(m_child, 0)] { ::waitpid(child, nullptr, 0); }).detach();
    m_socket = Fd();
}

std::vector<GpuReading> GpuMonitor::take_readings() {
    std::vector<char> buffer(65'536);
    const auto size = ::read(m_socket.get(), buffer.data(), buffer.size());
    if (size <= 0) {
        stop();
        return {};
    }
    m_last_heard = instant();
    m_silent_starts = 0;
    std::vector<GpuReading> readings;
    for (const auto& [status, busy, span] :
         result_in({buffer.data(), static_cast<std::size_t>(size)}).get<std::vector<GpuMessage>>()) {
        readings.push_back({status.minor, FractionalSeconds{span}, FractionalSeconds{busy},
                            status.used.value_or(Bytes{}), status.total.value_or(Bytes{})});
        Recent& recent = m_recent[status.minor];
        recent.last = status;
        if (span > 0) {
            const bool goes_on = m_last_heard - recent.last_known < load_window && busy / span < idle_load;
            recent.idle_since = goes_on ? recent.idle_since : m_last_heard;
            recent.last_known = m_last_heard;
        }
        recent.readings.emplace_back(m_last_heard, readings.back());
        while (recent.readings.front().first < m_last_heard - load_window) {
            recent.readings.pop_front();
        }
    }
    return readings;
}

std::vector<GpuStatus> GpuMonitor::gpus() const {
    std::vector<GpuStatus> gpus;
    for (const auto& [minor, recent] : m_recent) {
        if (instant() - recent.readings.back().first < load_window) {
            gpus.emplace_back(recent.last).load = load_since(minor, {});
        } else if (instant() < recent.last_held + time_for_epilog + load_window && recent.last_held != Instant{}) {
            gpus.push_back({minor, recent.last.ordinal, recent.last.uuid, recent.last.model});
        }
    }
    return gpus;
}

std::optional<Instant> GpuMonitor::idle_since(unsigned minor) const {
    const auto found = m_recent.find(minor);
    return found != m_recent.end() && instant() - found->second.last_known < load_window
               ? std::optional(found->second.idle_since)
               : std::nullopt;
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
