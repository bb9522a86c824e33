#include "spool.hpp"

#include "burro/base/error.hpp"
#include "burro/efficiency/measurement_line.hpp"
#include "burro/host/log.hpp"

#include <unistd.h>

#include <utility>

namespace burro {
namespace {

namespace fs = std::filesystem;

std::optional<Measurement> load(const Path& file) {
    try {
        const auto text = read_file(file);
        return text ? std::optional(decode_measurement(*text)) : std::nullopt;
    } catch (const std::exception& error) {
        log("leaving {} alone: {}", file.string(), error.what());
        return std::nullopt;
    }
}

} // namespace

Spool::Spool(const Path& folder) : m_waiting_dir(folder / "spool"), m_aside_dir(folder / "aside") {
    for (const auto& each : {m_waiting_dir, m_aside_dir}) {
        fs::create_directories(each);
        fs::permissions(each, fs::perms::owner_all);
    }
    for (const auto& file : fs::directory_iterator(m_waiting_dir)) {
        if (file.path().filename().native().starts_with('.')) {
            fs::remove(file); // a write that was cut short
        } else if (const auto measurement = load(file); measurement && file == file_of(*measurement)) {
            m_waiting[{measurement->job, measurement->began}].measurement = *measurement;
        }
    }
    forget_old();
}

Path Spool::file_of(const Measurement& measurement) const {
    return m_waiting_dir / fmt::format("{}.{}", raw(measurement.job), measurement.began.time_since_epoch().count());
}

void Spool::add(Measurement measurement, Path run_file) {
    const std::scoped_lock lock(m_mutex);
    const Key key{measurement.job, measurement.began};
    m_unsaved.try_emplace(key, Entry{std::move(measurement), std::move(run_file)});
    m_changed.notify_all();
}

std::optional<std::string> Spool::save(const Entry& entry) const {
    try {
        write_atomically(file_of(entry.measurement), encode_measurement(entry.measurement), 0600);
        ::unlink(entry.run_file.c_str());
        return std::nullopt;
    } catch (const std::exception& error) {
        return error.what();
    }
}

// Under the lock, so that no file comes back after remove(). A disk that is still full refuses at once.
void Spool::save_again() {
    while (!m_only_in_memory.empty()) {
        const auto entry = m_waiting.find(*m_only_in_memory.begin());
        if (const auto failure = entry == m_waiting.end() ? std::nullopt : save(entry->second)) {
            throw Error("summaries wait only in memory: {}", *failure);
        }
        m_only_in_memory.erase(m_only_in_memory.begin());
    }
}

// A flush can take seconds on a busy disk, which neither the sampler nor promseff should wait for.
void Spool::save_next(std::unique_lock<std::mutex>& lock) {
    const auto next = m_unsaved.begin();
    lock.unlock();
    const auto failure = save(next->second);
    lock.lock();
    if (failure) {
        log("the summary of job {} waits only in memory: {}", raw(next->second.measurement.job), *failure);
        m_only_in_memory.insert(next->first);
    }
    m_waiting.insert(m_unsaved.extract(next));
    m_has_new = true;
    m_changed.notify_all();
}

void Spool::wait_and_save() {
    std::unique_lock lock(m_mutex);
    if (m_changed.wait_for(lock, Seconds{m_only_in_memory.empty() ? 30 : 2}, [&] { return !m_unsaved.empty(); })) {
        save_next(lock);
    }
    save_again();
}

bool Spool::wait(std::chrono::milliseconds patience) {
    std::unique_lock lock(m_mutex);
    m_changed.wait_for(lock, patience, [&] { return m_has_new; });
    return std::exchange(m_has_new, false);
}

std::vector<Measurement> Spool::waiting() const {
    const std::scoped_lock lock(m_mutex);
    std::vector<Measurement> all;
    all.reserve(m_waiting.size());
    for (const auto& [key, entry] : m_waiting) {
        all.push_back(entry.measurement);
    }
    return all;
}

void Spool::remove(const Measurement& measurement) {
    std::unique_lock lock(m_mutex);
    const auto entry = m_waiting.extract({measurement.job, measurement.began});
    lock.unlock();
    ::unlink(file_of(measurement).c_str());
    if (entry) {
        ::unlink(entry.mapped().run_file.c_str());
    }
}

void Spool::set_aside(const Measurement& measurement) {
    write_atomically(m_aside_dir / std::to_string(raw(measurement.job)), encode_measurement(measurement), 0600);
    remove(measurement);
    forget_old();
}

void Spool::forget_old() {
    if (now() - m_last_cleaning < std::chrono::days{1}) {
        return;
    }
    m_last_cleaning = now();
    for (const auto& file : fs::directory_iterator(m_aside_dir)) {
        if (fs::file_time_type::clock::now() - file.last_write_time() > std::chrono::days{30}) {
            fs::remove(file);
        }
    }
}

std::vector<Measurement> Spool::find(JobId job) const {
    std::vector<Measurement> found;
    {
        const std::scoped_lock lock(m_mutex);
        for (const auto* entries : {&m_unsaved, &m_waiting}) {
            for (auto at = entries->lower_bound({job, {}}); at != entries->end() && at->first.first == job; ++at) {
                found.push_back(at->second.measurement);
            }
        }
    }
    if (auto aside = load(m_aside_dir / std::to_string(raw(job)))) {
        found.push_back(std::move(*aside));
    }
    return found;
}

} // namespace burro
