#pragma once

#include "burro/efficiency/measured_usage.hpp"
#include "burro/host/file.hpp"

#include <condition_variable>
#include <map>
#include <mutex>
#include <set>

namespace burro {

/// The measurements of ended runs, on disk until slurmdbd has them. Any thread may call it.
class Spool {
public:
    /// Takes up what an earlier daemon left in the folder.
    explicit Spool(const Path& folder);

    /// Returns at once. `run_file` is removed when the measurement is safe elsewhere.
    void add(Measurement measurement, Path run_file);
    /// Waits a while for a measurement, and puts it on disk. Throws Error while the disk takes none.
    void wait_and_save();

    /// Waits until a new measurement comes or `patience` is over. Returns whether one is new.
    bool wait(std::chrono::milliseconds patience);
    [[nodiscard]] std::vector<Measurement> waiting() const;

    void remove(const Measurement& measurement);
    /// For one that cannot go into Slurm's accounting: find() has it for 30 days more.
    void set_aside(const Measurement& measurement);

    [[nodiscard]] std::vector<Measurement> find(JobId job) const;

private:
    using Key = std::pair<JobId, Timestamp>;
    struct Entry {
        Measurement measurement;
        Path run_file;
    };

    [[nodiscard]] Path file_of(const Measurement& measurement) const;
    /// Returns why it failed.
    [[nodiscard]] std::optional<std::string> save(const Entry& entry) const;
    void save_next(std::unique_lock<std::mutex>& lock);
    void save_again();
    void forget_old();

    Path m_waiting_dir;
    Path m_aside_dir;
    mutable std::mutex m_mutex;
    std::condition_variable m_changed;
    std::map<Key, Entry> m_unsaved;
    std::map<Key, Entry> m_waiting;
    std::set<Key> m_only_in_memory; ///< Those that found the disk full.
    bool m_has_new = false;
    Timestamp m_last_cleaning;
};

} // namespace burro
