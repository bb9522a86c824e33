#include "file_changes.hpp"

#include "burro/ipc/paths.hpp"

#include <fmt/chrono.h>

#include <algorithm>

namespace burro {

namespace fs = std::filesystem;

Path back_up(const std::vector<FileChange>& files, Timestamp now) {
    const std::string name = fmt::format("{:%Y%m%dT%H%M%S}Z", fmt::gmtime(now.time_since_epoch().count()));
    Path folder = paths::backup_dir() / name;
    for (int number = 2; fs::exists(folder); ++number) {
        folder.replace_filename(fmt::format("{}-{}", name, number));
    }
    for (const auto& file : files) {
        if (!file.before.empty()) {
            const Path copy = folder / file.path.relative_path();
            fs::create_directories(copy.parent_path());
            fs::permissions(folder, fs::perms::owner_all);
            write_atomically(copy, file.before, 0600);
        }
    }
    return folder;
}

/// A new file comes before the line that includes it, and an old one goes after that line has gone.
void write_files(std::vector<FileChange> files) {
    std::ranges::stable_sort(files, {}, [](const FileChange& file) {
        return file.before.empty() ? 0 : file.after.empty() ? 2 : 1;
    });
    for (const auto& file : files) {
        const Path target = fs::weakly_canonical(file.path); // a link stays a link
        if (file.after.empty()) {
            fs::remove(target);
        } else if (read_file(target) != file.after) {
            fs::create_directories(target.parent_path());
            write_atomically(target, file.after);
        }
    }
}

std::vector<FileChange> reversed(std::vector<FileChange> files) {
    for (auto& file : files) {
        std::swap(file.before, file.after);
    }
    return files;
}

} // namespace burro
