#pragma once

#include "burro/slurm/database.hpp"

#include <condition_variable>
#include <mutex>

namespace burro::accounting {

/// Runs tasks on a few connections at once: slurmdbd serves each with one thread, and waits for MySQL in it.
class Readers {
public:
    using Task = std::function<void(const slurm::Database&)>;

    static unsigned count();

    explicit Readers(std::unique_ptr<slurm::Database> connection);

    /// A task may add more. The newest runs first, which keeps little waiting in memory.
    void add(Task task);

    /// Returns when no task is left, or throws the first exception of one.
    void run();

private:
    void work();

    std::mutex m_mutex;
    std::condition_variable m_changed;
    std::vector<Task> m_tasks;
    std::vector<std::unique_ptr<slurm::Database>> m_idle_connections;
    unsigned m_busy = 0;
    std::exception_ptr m_failure;
};

} // namespace burro::accounting
