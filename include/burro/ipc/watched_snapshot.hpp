#pragma once

#include "burro/host/file.hpp"

#include <sys/stat.h>

#include <chrono>
#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <tuple>

namespace burro {

/// The last good content of a snapshot file. It is parsed again only when it is another file, or after a failure.
template <typename Value>
class WatchedSnapshot {
public:
    using Loader = std::optional<Value> (*)();

    WatchedSnapshot(Path path, Loader load) : m_path(std::move(path)), m_load(load) {}

    /// Null until a good file has been seen.
    std::shared_ptr<const Value> current() {
        struct stat file{};
        const bool exists = ::stat(m_path.c_str(), &file) == 0;
        const Version version{file.st_ino, file.st_size, file.st_ctim.tv_sec, file.st_ctim.tv_nsec};
        if (exists && (version != m_version || is_retry_due())) {
            m_version = version;
            reload();
        }
        return m_value;
    }

    /// Why the file could not be read; empty if it could.
    [[nodiscard]] const std::string& failure() const { return m_failure; }
    /// The cause may have passed, as a lack of descriptors does.
    [[nodiscard]] bool is_retry_due() const { return !m_failure.empty() && Clock::now() >= m_retry_at; }

private:
    using Clock = std::chrono::steady_clock;
    using Version = std::tuple<ino_t, off_t, time_t, long>;

    void reload() {
        try {
            if (auto value = m_load()) {
                m_value = std::make_shared<const Value>(std::move(*value));
            }
            m_failure.clear();
        } catch (const std::exception& error) {
            m_failure = error.what();
            m_retry_at = Clock::now() + std::chrono::seconds{1};
        }
    }

    Path m_path;
    Loader m_load;
    Version m_version;
    std::shared_ptr<const Value> m_value;
    std::string m_failure;
    Clock::time_point m_retry_at;
};

} // namespace burro
