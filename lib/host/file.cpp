#include "burro/host/file.hpp"

#include "burro/base/error.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

namespace burro {

Fd::~Fd() {
    if (m_fd >= 0) {
        ::close(m_fd);
    }
}

std::optional<std::string> read_file(const Path& path, std::size_t limit) {
    const Fd file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file) {
        if (errno == ENOENT) {
            return std::nullopt;
        }
        throw_errno("cannot open {}", path.string());
    }
    std::string content;
    std::array<char, 16384> buffer;
    while (const auto count = TEMP_FAILURE_RETRY(::read(file.get(), buffer.data(), buffer.size()))) {
        if (count < 0) {
            throw_errno("cannot read {}", path.string());
        }
        content.append(buffer.data(), static_cast<std::size_t>(count));
        if (content.size() > limit) {
            throw Error("{} is larger than the limit of {} KiB", path.string(), limit / 1024);
        }
    }
    return content;
}

void write_all(int fd, std::string_view data) {
    while (!data.empty()) {
        const auto count = TEMP_FAILURE_RETRY(::write(fd, data.data(), data.size()));
        if (count < 0) {
            throw_errno("cannot write");
        }
        data.remove_prefix(static_cast<std::size_t>(count));
    }
}

void write_atomically(const Path& path, std::string_view content, mode_t mode) {
    const Path folder = path.has_parent_path() ? path.parent_path() : ".";
    std::string temporary = folder / fmt::format(".{}.XXXXXX", path.filename().string());
    const Fd file(::mkostemp(temporary.data(), O_CLOEXEC));
    if (!file) {
        throw_errno("cannot write {}", path.string());
    }
    try {
        struct stat old{};
        const bool replaces = ::lstat(path.c_str(), &old) == 0 && S_ISREG(old.st_mode);
        write_all(file.get(), content);
        if ((replaces && ::geteuid() == 0 && ::fchown(file.get(), old.st_uid, old.st_gid) != 0) ||
            ::fchmod(file.get(), replaces ? old.st_mode & 07777U : mode) != 0 || ::fsync(file.get()) != 0 ||
            ::rename(temporary.c_str(), path.c_str()) != 0) {
            throw_errno("cannot write");
        }
    } catch (const std::system_error& error) {
        ::unlink(temporary.c_str());
        throw std::system_error(error.code(), "cannot write " + path.string());
    }
    const Fd directory(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (!directory || ::fsync(directory.get()) != 0) {
        throw_errno("cannot flush {}", folder.string());
    }
}

} // namespace burro
