#pragma once

#include <sys/types.h>

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace burro {

using Path = std::filesystem::path;

/// Owns a file descriptor.
class Fd {
public:
    Fd() = default;
    explicit Fd(int fd) : m_fd(fd) {}
    Fd(Fd&& other) noexcept : m_fd(std::exchange(other.m_fd, -1)) {}
    Fd& operator=(Fd&& other) noexcept {
        std::swap(m_fd, other.m_fd);
        return *this;
    }
    Fd(const Fd&) = delete;
    Fd& operator=(const Fd&) = delete;
    ~Fd();

    [[nodiscard]] int get() const { return m_fd; }
    explicit operator bool() const { return m_fd >= 0; }

private:
    int m_fd = -1;
};

inline constexpr std::size_t default_read_limit = std::size_t{64} << 20U;

/// The file's content, or nothing if it does not exist. Throws on any other failure, and past `limit` bytes.
std::optional<std::string> read_file(const Path& path, std::size_t limit = default_read_limit);

void write_all(int fd, std::string_view data);

/// Replaces `path` durably: a reader, also after a crash, sees the old content or the new.
/// An existing file keeps its owner and mode; a new one gets `mode`.
void write_atomically(const Path& path, std::string_view content, mode_t mode = 0644);

} // namespace burro
