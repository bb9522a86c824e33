#include "readers.hpp"

#include <algorithm>
#include <thread>

namespace burro::accounting {

unsigned Readers::count() {
    // More would take slurmdbd from its other users.
    return std::clamp(std::thread::hardware_concurrency() + 1, 2U, 4U);
}

Readers::Readers(std::unique_ptr<slurm::Database> connection) {
    m_idle_connections.push_back(std::move(connection));
}

void Readers::add(Task task) {
    const std::scoped_lock lock(m_mutex);
    m_tasks.push_back(std::move(task));
    m_changed.notify_one();
}

void Readers::run() {
    {
        std::vector<std::jthread> threads(count());
        std::ranges::generate(threads, [this] { return std::jthread([this] { work(); }); });
    }
    if (m_failure) {
        std::rethrow_exception(m_failure);
    }
}

void Readers::work() {
    std::unique_lock lock(m_mutex);
    while (true) {
        m_changed.wait(lock, [this] { return !m_tasks.empty() || m_busy == 0; });
        if (m_tasks.empty() || m_failure) {
            return;
        }
        const Task task = std::move(m_tasks.back());
        m_tasks.pop_back();
        std::unique_ptr<slurm::Database> connection;
        if (!m_idle_connections.empty()) {
            connection = std::move(m_idle_connections.back());
            m_idle_connections.pop_back();
        }
        ++m_busy;
        lock.unlock();

        std::exception_ptr failure;
        try {
            connection = connection ? std::move(connection) : std::make_unique<slurm::Database>();
            task(*connection);
        } catch (const slurm::DatabaseDown&) {
            failure = std::make_exception_ptr(slurm::DatabaseDropped("slurmdbd went away during the query; try again"));
        } catch (...) {
            failure = std::current_exception();
        }

        lock.lock();
        m_idle_connections.push_back(std::move(connection));
        m_failure = m_failure ? m_failure : failure;
        --m_busy;
        m_changed.notify_all();
    }
}

} // namespace burro::accounting
