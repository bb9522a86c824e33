#pragma once

#include "burro/host/file.hpp"

#include <sys/inotify.h>
#include <unistd.h>

#include <array>
#include <vector>

namespace burro {

/// Tells, with one system call and no path look-up, whether a file may have come or gone in some folders.
class FolderWatch {
public:
    /// A folder that does not exist yet is noticed if its parent comes before it.
    explicit FolderWatch(std::vector<Path> folders) : m_folders(std::move(folders)) {}

    bool has_changed() {
        std::array<char, 4096> events;
        bool changed = !m_watching;
        while (::read(m_inotify.get(), events.data(), events.size()) > 0) {
            changed = true;
        }
        if (changed) {
            m_watching = true;
            for (const Path& folder : m_folders) {
                const bool added = ::inotify_add_watch(m_inotify.get(), folder.c_str(),
                                                       IN_CREATE | IN_DELETE | IN_MOVE | IN_CLOSE_WRITE) >= 0;
                m_watching = m_watching && (added || errno == ENOENT);
            }
        }
        return changed;
    }

private:
    std::vector<Path> m_folders;
    Fd m_inotify{::inotify_init1(IN_CLOEXEC | IN_NONBLOCK)};
    bool m_watching = false; ///< Until then, every call reports a change.
};

} // namespace burro
