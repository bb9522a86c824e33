#pragma once

#include "burro/base/units.hpp"
#include "burro/host/file.hpp"

#include <vector>

namespace burro {

/// An empty text stands for no file.
struct FileChange {
    Path path;
    std::string before;
    std::string after;
};

/// Copies the files as they were into a new folder of backups, and returns that.
Path back_up(const std::vector<FileChange>& files, Timestamp now);
void write_files(std::vector<FileChange> files);
std::vector<FileChange> reversed(std::vector<FileChange> files);

} // namespace burro
