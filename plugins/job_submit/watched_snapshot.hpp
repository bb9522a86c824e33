#pragma once

#include <sys/stat.h>

#include <exception>
#include <memory>
#include <optional>
#include <tuple>

extern "C" void slurm_error(const char* format, ...);

namespace burro {

/// The last good content of a snapshot file. It is parsed again only when it is another file.
template <typename Value>
class WatchedSnapshot {
public:
    using Loader = std::optional<Value> (*)();

    WatchedSnapshot(const char* path, Loader load) : m_path(path), m_load(load) {}

    /// Null until a good file has been seen.
    std::shared_ptr<const Value> current() {
        struct stat file{};
        const bool exists = ::stat(m_path, &file) == 0;
        const Version version{file.st_ino, file.st_size, file.st_ctim.tv_sec, file.st_ctim.tv_nsec};
        if (exists && version != m_version) {
            m_version = version;
            reload();
        }
        return m_value;
    }

private:
    using Version = std::tuple<ino_t, off_t, time_t, long>;

    void reload() {
        try {
            if (auto value = m_load()) {
                m_value = std::make_shared<const Value>(std::move(*value));
            }
        } catch (const std::exception& error) {
            slurm_error("job_submit/burro: %s", error.what());
        }
    }

    const char* m_path;
    Loader m_load;
    Version m_version;
    std::shared_ptr<const Value> m_value;
};

} // namespace burro
