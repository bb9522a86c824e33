#include "burro/ipc/periodic_tasks.hpp"

#include "burro/host/command.hpp"
#include "burro/host/log.hpp"
#include "burro/ipc/paths.hpp"
#include "burro/ipc/published.hpp"

#include <semaphore.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <utility>

namespace burro {
namespace {

using namespace std::chrono_literals;

/// After a round this long, systemd's watchdog is left to restart the daemon.
constexpr auto longest_round = 10min;

sem_t stop_signals;

bool is_signalled_within(Seconds time) {
    timespec deadline{};
    ::clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_sec += time.count();
    return ::sem_clockwait(&stop_signals, CLOCK_MONOTONIC, &deadline) == 0;
}

} // namespace

PeriodicTasks::PeriodicTasks(std::string daemon)
    : m_daemon(std::move(daemon)), m_cluster(paths::cluster_snapshot(), published_cluster) {
    ::sem_init(&stop_signals, 0, 0);
    std::signal(SIGPIPE, SIG_IGN);
    for (const int signal : {SIGTERM, SIGINT}) {
        std::signal(signal, [](int) { ::sem_post(&stop_signals); });
    }
}

void PeriodicTasks::add(std::string name, Clock::duration pause, std::function<void(const Cluster&)> round) {
    m_tasks.push_back({std::move(name), pause, std::move(round)});
}

void PeriodicTasks::add(std::string name, Clock::duration pause, std::function<void(const Pool&)> round) {
    add(std::move(name), pause,
        [round = std::move(round)](const Cluster& cluster) { round(cluster.rules_of_this_host()); });
}

void PeriodicTasks::add_unwatched(std::string name, Clock::duration pause, std::function<void(const Cluster&)> round) {
    m_tasks.push_back({std::move(name), pause, std::move(round), false});
}

void PeriodicTasks::add_service(std::function<void()> serve) {
    m_services.push_back(std::move(serve));
}

std::string PeriodicTasks::run_round(const Task& task) {
    try {
        std::unique_lock lock(m_mutex);
        // A damaged snapshot leaves the last good one.
        const auto cluster = m_cluster.current();
        std::string failure = m_cluster.failure();
        lock.unlock();
        if (cluster) {
            task.round(*cluster);
        }
        return cluster || !failure.empty() ? failure : "no policy has been applied on this host";
    } catch (const std::exception& error) {
        return error.what();
    }
}

void PeriodicTasks::repeat(Task& task) {
    std::string last_failure;
    for (std::unique_lock lock(m_mutex); !m_is_stopping;) {
        const auto start = task.round_began.emplace(Clock::now());
        lock.unlock();
        const std::string failure = run_round(task);
        if (failure != std::exchange(last_failure, failure)) {
            log("{}: {}", task.name, failure.empty() ? "works again" : failure);
        }
        const Clock::duration rest = task.pause == 0s
                                         ? (failure.empty() ? 0ms : 200ms)
                                         : task.pause + std::min<Clock::duration>(4 * (Clock::now() - start), 4s);
        lock.lock();
        task.round_began.reset();
        task.last_success = failure.empty() ? now() : task.last_success;
        m_changed.wait_for(lock, rest, [&] { return m_is_stopping; });
    }
    m_changed.notify_all();
}

void PeriodicTasks::report(Timestamp started) {
    std::vector<TaskHealth> health;
    bool is_stuck = false;
    {
        const std::scoped_lock lock(m_mutex);
        for (const Task& task : m_tasks) {
            if (task.is_watched) {
                const Seconds patience = task.pause == 0s ? 90s : 30s + std::chrono::ceil<Seconds>(3 * task.pause);
                health.push_back(
                    {m_daemon, task.name, task.last_success, task.last_success.value_or(started) + patience});
                is_stuck |= task.round_began && Clock::now() > *task.round_began + longest_round;
            }
        }
    }
    if (!is_stuck) {
        ::sd_notify(0, "WATCHDOG=1");
    }
    publish_task_health(m_daemon, health);
}

void PeriodicTasks::run(const std::function<void()>& clean_up) {
    const Timestamp started = now();
    std::vector<std::jthread> threads;
    threads.reserve(m_tasks.size() + m_services.size());
    for (Task& task : m_tasks) {
        threads.emplace_back([&] { repeat(task); });
    }
    for (const auto& serve : m_services) {
        threads.emplace_back([&] {
            ::_exit(guarded_main(m_daemon, [&] {
                serve();
                return 1;
            }));
        });
    }
    for (std::string last_failure; true;) {
        try {
            report(started);
        } catch (const std::exception& error) {
            if (std::exchange(last_failure, error.what()) != error.what()) {
                log("{}", last_failure);
            }
        }
        if (is_signalled_within(2s)) {
            break;
        }
    }

    ::alarm(6); // What the clean-up asks may be down too.
    std::unique_lock lock(m_mutex);
    m_is_stopping = true;
    m_changed.notify_all();
    // Services, and rounds that are waiting or hung, end with the process.
    m_changed.wait_for(lock, 1s, [&] {
        return std::ranges::none_of(
            m_tasks, [](const Task& task) { return task.is_watched && task.pause > 0s && task.round_began; });
    });
    lock.unlock();
    try_or_log("stopping", [&] { withdraw_task_health(m_daemon); });
    try_or_log("stopping", clean_up);
    ::_exit(0);
}

} // namespace burro
