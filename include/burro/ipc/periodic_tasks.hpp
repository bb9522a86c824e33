#pragma once

#include "burro/ipc/task_health.hpp"
#include "burro/ipc/watched_snapshot.hpp"
#include "burro/policy/cluster.hpp"

#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>
#include <thread>

namespace burro {

/// Owns a daemon's threads. Each task has its own, so that one that hangs holds up no other.
class PeriodicTasks {
public:
    using Clock = std::chrono::steady_clock;

    /// `daemon` is the unit's name.
    explicit PeriodicTasks(std::string daemon);

    /// Repeats `round` under the applied policy. A slow round is followed by a longer pause, to spare the daemons that
    /// it asks; a round with no pause does its own waiting, for up to a minute. A failure is logged once.
    void add(std::string name, Clock::duration pause, std::function<void(const Cluster&)> round);
    /// The same for a task that goes by Cluster::rules_of_this_host().
    void add(std::string name, Clock::duration pause, std::function<void(const Pool&)> round);
    /// A task whose rounds last for as long as a connection does, so that their length says nothing of its health.
    void add_unwatched(std::string name, Clock::duration pause, std::function<void(const Cluster&)> round);
    /// Something that only waits for work, and never returns. If it fails, the daemon ends.
    void add_service(std::function<void()> serve);

    /// Starts them all, publishes their health and feeds systemd's watchdog. On SIGTERM it lets the rounds finish,
    /// calls `clean_up` and ends the process. So all that the tasks refer to may be the caller's own variables.
    [[noreturn]] void run(const std::function<void()>& clean_up = [] {});

private:
    struct Task {
        std::string name;
        Clock::duration pause;
        std::function<void(const Cluster&)> round;
        bool is_watched = true;
        std::optional<Timestamp> last_success;
        std::optional<Clock::time_point> round_began; ///< Only while a round lasts.
    };

    void repeat(Task& task);
    /// Returns why it failed, or nothing.
    std::string run_round(const Task& task);
    void report(Timestamp started);

    std::string m_daemon;
    std::vector<std::function<void()>> m_services;
    std::mutex m_mutex; ///< For all that follows.
    std::condition_variable m_changed;
    std::list<Task> m_tasks;
    WatchedSnapshot<Cluster> m_cluster;
    bool m_is_stopping = false;
};

} // namespace burro
